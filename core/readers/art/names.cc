#include "readers/art/names.h"

#include <utf8/unchecked.h>

#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "readers/art/record_decoder.h"
#include "symbols/proguard.h"

namespace tracemill::art {
namespace {

// The ten bits of a surrogate that is written as three bytes: ED, 1010 or 1011 and four, and six.
std::optional<char32_t> SurrogateBits(std::string_view text, unsigned marker) {
  if (text.size() < 3 || text[0] != '\xed') return std::nullopt;
  const auto high = static_cast<unsigned char>(text[1]);
  const auto low = static_cast<unsigned char>(text[2]);
  if (high >> 4 != marker || low >> 6 != 2) return std::nullopt;
  return (high & 0xfU) << 6 | (low & 0x3fU);
}

// The JVM writes NUL as two bytes, and a character above U+FFFF as two surrogates.
std::string FromModifiedUtf8(std::string_view text) {
  if (!text.contains('\xed') && !text.contains('\xc0')) return std::string(text);
  std::string utf8;
  while (!text.empty()) {
    const auto lead = SurrogateBits(text, 0xa);
    if (const auto trail = lead ? SurrogateBits(text.substr(3), 0xb) : std::nullopt) {
      utf8::unchecked::append(0x10000 + (*lead << 10 | *trail), std::back_inserter(utf8));
      text.remove_prefix(6);
    } else {
      const bool is_nul = text.starts_with("\xc0\x80");
      utf8 += is_nul ? '\0' : text.front();
      text.remove_prefix(is_nul ? 2 : 1);
    }
  }
  return utf8;
}

struct DeclaredMethod {
  JavaMethod java;
  std::string file;
  uint32_t line = 0;
};

DeclaredMethod ParseColumns(std::string_view text) {
  std::array<std::string, 5> columns;
  for (std::string& column : columns) {
    const size_t end = std::min(text.find('\t'), text.size());
    column = FromModifiedUtf8(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  auto& [class_name, name, signature, file, line] = columns;
  std::ranges::replace(class_name, '/', '.');
  DeclaredMethod method{.java = {std::move(class_name), std::move(name), std::move(signature)},
                        .file = file == "(null)" ? "" : std::move(file)};
  // Negative lines mean "unknown" and "native".
  if (!absl::SimpleAtoi(line, &method.line)) method.line = 0;
  return method;
}

void Deobfuscate(const ProguardMapping& mapping, DeclaredMethod& method) {
  const std::string_view file = mapping.SourceFile(method.java.class_name);
  if (!file.empty()) method.file = file;
  JavaMethod original = mapping.OriginalMethod(method.java);
  if (original != method.java) method.line = 0;  // The shrinker numbers lines anew.
  method.java = std::move(original);
}

int32_t GuessPid(const Declarations& declarations, uint32_t first_thread) {
  std::optional<uint32_t> main;
  for (const auto& [id, name] : declarations.threads()) {
    if (name == "main") main = std::min(main.value_or(id), id);
  }
  return static_cast<int32_t>(main.value_or(first_thread));
}

}  // namespace

MethodFrames::MethodFrames(const Declarations& declarations, const ProguardMapping* mapping,
                           Model& model)
    : declarations_(declarations), mapping_(mapping), model_(model), recent_(kSlots) {
  // An empty slot holds an id that belongs in another: 0 in all but its own.
  recent_.front().method = 4;
}

FrameId MethodFrames::Find(uint64_t method) {
  const auto [entry, is_new] = frames_.try_emplace(method);
  if (is_new) entry->second = Make(method);
  return entry->second;
}

FrameId MethodFrames::Make(uint64_t id) {
  if (id == Record::kUnnamed) return model_.FrameNamed("[unknown method]");
  const std::string_view columns = declarations_.MethodColumns(id);
  if (columns.empty()) {
    ++undeclared_count_;
    return model_.FrameNamed(absl::StrCat("[method 0x", absl::Hex(id), "]"));
  }
  DeclaredMethod method = ParseColumns(columns);
  if (mapping_ != nullptr) Deobfuscate(*mapping_, method);
  const std::string name = absl::StrCat(method.java.class_name, ".", method.java.name);
  StringTable& strings = model_.strings;
  const Function function{.name = strings.Intern(name),
                          .system_name = strings.Intern(name + method.java.signature),
                          .file = strings.Intern(method.file),
                          .start_line = method.line};
  return model_.FrameOf(model_.functions.Intern(function), method.line);
}

ThreadNames::ThreadNames(const Declarations& declarations, const Header& header,
                         uint32_t first_thread, Model& model)
    : declarations_(declarations),
      model_(model),
      pid_(declarations.settings().pid.value_or(GuessPid(declarations, first_thread))) {
  if (!header.has_fixed_records()) return;
  for (const auto& [id, name] : declarations.threads()) {
    const auto [entry, is_new] = whole_ids_.try_emplace(id & 0xffff, id);
    if (!is_new) entry->second = 0;
  }
}

ThreadId ThreadNames::Make(uint32_t id) {
  if (const auto whole = whole_ids_.find(id); whole != whole_ids_.end() && whole->second != 0) {
    id = whole->second;
  }
  const auto listed = declarations_.threads().find(id);
  const bool is_listed = listed != declarations_.threads().end();
  if (!is_listed) ++unlisted_count_;
  const std::string name =
      is_listed ? FromModifiedUtf8(listed->second) : absl::StrCat("[thread ", id, "]");
  return model_.threads.Intern(
      {.pid = pid_, .tid = static_cast<int32_t>(id), .name = model_.strings.Intern(name)});
}

}  // namespace tracemill::art
