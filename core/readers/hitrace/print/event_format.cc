#include "readers/hitrace/print/event_format.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "base/scan.h"
#include "readers/hitrace/print/c_tokens.h"

namespace tracemill::hitrace {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMaxNameSize = 128;

std::optional<uint16_t> NumberAfter(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == kNone) return std::nullopt;
  text = scan::TrimLeft(text.substr(at + key.size()));
  const std::optional<uint64_t> number = scan::TakeDigits(text);
  if (!number || *number > UINT16_MAX) return std::nullopt;
  return static_cast<uint16_t>(*number);
}

uint8_t ElementSize(const Field& field, std::string_view bound) {
  const auto count = static_cast<uint64_t>(scan::ToInteger(bound).value_or(0));
  if (count > 0 && IsIntSize(field.size / count)) return static_cast<uint8_t>(field.size / count);
  return IntTypeNamed(field.type_name, 8).value_or(kByte).size;
}

// "char comm[16];\toffset:8;\tsize:16;\tsigned:0;" or "__data_loc char[] name;..."
std::optional<Field> ParseField(std::string_view line) {
  std::string_view declaration = absl::StripAsciiWhitespace(scan::TakeUntil(line, ';'));
  const std::optional<uint16_t> offset = NumberAfter(line, "offset:");
  const std::optional<uint16_t> size = NumberAfter(line, "size:");
  if (!offset || !size) return std::nullopt;
  Field field{.offset = *offset, .size = *size};
  std::string_view bound;
  if (scan::Skip(declaration, "__data_loc ")) {
    field.shape = Field::Shape::kDynamic;
  } else if (scan::Skip(declaration, "__rel_loc ")) {
    field.shape = Field::Shape::kRelative;
  } else if (const size_t open = declaration.find('[');
             declaration.ends_with(']') && open != kNone) {
    field.shape = Field::Shape::kArray;
    bound = declaration.substr(open + 1, declaration.size() - open - 2);
    declaration = declaration.substr(0, open);
  } else if (!IsIntSize(*size)) {
    field.shape = Field::Shape::kArray;
  }
  size_t name_at = declaration.size();
  while (name_at > 0 && IsNameCharacter(declaration[name_at - 1])) --name_at;
  field.name = declaration.substr(name_at);
  if (field.name.empty() || field.name.size() > kMaxNameSize || scan::IsDigit(field.name[0])) {
    return std::nullopt;
  }
  field.type_name =
      scan::TrimRight(declaration.substr(0, std::min(name_at, declaration.find('['))));
  field.type.is_signed = NumberAfter(line, "signed:") == 1;
  field.type.size = field.shape == Field::Shape::kScalar ? static_cast<uint8_t>(*size)
                                                         : ElementSize(field, bound);
  return field;
}

// A line of text has no room for a name with blanks or colons.
std::string EventName(std::string_view line) {
  std::string name(absl::StripAsciiWhitespace(line).substr(0, kMaxNameSize));
  std::ranges::replace_if(name, [](char c) { return !IsNameCharacter(c); }, '_');
  return name;
}

}  // namespace

const Field* EventFormat::Find(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found == fields.end() ? nullptr : &*found;
}

std::vector<Field> ParseFields(std::string_view text) {
  std::vector<Field> fields;
  while (!text.empty() && fields.size() < EventFormat::kMaxFields) {
    std::string_view line = absl::StripLeadingAsciiWhitespace(scan::TakeUntil(text, '\n'));
    if (!scan::Skip(line, "field:")) continue;
    if (std::optional<Field> field = ParseField(line)) fields.push_back(std::move(*field));
  }
  return fields;
}

std::vector<EventFormat> ParseEventFormats(std::string_view text) {
  constexpr std::string_view kName = "name: ";
  constexpr std::string_view kPrint = "\nprint fmt: ";
  std::vector<EventFormat> formats;
  while (!text.empty() && formats.size() <= UINT16_MAX) {
    if (!scan::Skip(text, kName)) {
      scan::TakeUntil(text, '\n');
      continue;
    }
    // A print format can have line breaks of its own, so it runs up to the next name.
    std::string_view file = text.substr(0, text.find("\nname: "));
    text.remove_prefix(file.size());
    EventFormat format{.name = EventName(scan::TakeUntil(file, '\n'))};
    const std::string_view layout = file.substr(0, file.find(kPrint));
    const std::optional<uint16_t> id = NumberAfter(layout, "ID:");
    if (format.name.empty() || !id) continue;
    format.id = *id;
    format.fields = ParseFields(layout);
    if (layout.size() < file.size())
      format.print_format = file.substr(layout.size() + kPrint.size());
    formats.push_back(std::move(format));
  }
  return formats;
}

}  // namespace tracemill::hitrace
