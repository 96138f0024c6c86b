#include "readers/hitrace/print/print_compiler.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/scan.h"
#include "readers/hitrace/print/expression_parser.h"
#include "readers/hitrace/print/field_compiler.h"

namespace tracemill::hitrace {
namespace {

using enum Operand::Kind;

constexpr IntType kAddress{.size = 8, .is_signed = false};
constexpr uint64_t kNoPrecision = UINT64_MAX;

// %[flags][width][.precision][length]
struct Conversion {
  uint32_t style = 0;
  Operand width = Constant(0);
  Operand precision = Constant(kNoPrecision);
  uint8_t size = 4;

  bool has_column() const { return width.constant() != 0 || precision.constant() != kNoPrecision; }
};

// Compiles the format string, and takes an argument wherever it calls for one.
class PrintCompiler {
 public:
  PrintCompiler(const EventFormat& format, uint8_t long_size)
      : name_(format.name),
        long_size_(long_size),
        tokens_(format.print_format, long_size),
        arguments_(tokens_, format, long_size, program_) {}

  std::optional<Program> Compile(StringTable* keys) && {
    if (tokens_.kind() != Tokens::Kind::kString) return std::nullopt;
    const std::string format = tokens_.TakeString();
    Operand all{.kind = kText};
    FieldCompiler fields;
    for (rest_ = format; !rest_.empty() && all.ok();) {
      const bool has_conversion = rest_.contains('%');
      const std::string_view text = scan::TakeUntil(rest_, '%');
      if (!text.empty()) all = Join(std::move(all), Literal(text, program_));
      fields.AddText(text);
      if (!has_conversion) continue;
      const Operand conversion = CompileConversion();
      all = Join(std::move(all), conversion);
      fields.AddConversion(conversion);
    }
    // Arguments that are left over do no harm.
    const bool is_whole = tokens_.kind() == Tokens::Kind::kEnd || tokens_.Take(",");
    if (!all.ok() || !is_whole || all.code.size() + program_.names.size() > Program::kMaxSize) {
      return std::nullopt;
    }
    program_.code = std::move(all.code);
    if (keys != nullptr) fields.Compile(name_, *keys, program_);
    const auto is_plain = [](std::string_view text) {
      return scan::FindUnusual(text) == text.size();
    };
    program_.is_plain =
        is_plain(program_.text) && std::ranges::all_of(program_.names, is_plain, &NamedValue::name);
    return std::move(program_);
  }

 private:
  Operand CompileConversion() {
    const Conversion conversion = TakeConversion();
    if (rest_.empty() || !conversion.width.ok() || !conversion.precision.ok()) return {};
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    if (letter == '%') return Literal("%", program_);
    const Operand value = arguments_.ParseArgument();
    if (letter == 's') return InColumn(conversion, AsString(value));
    if (letter == 'c')
      return InColumn(conversion, Apply(kText, {{kInteger, value}}, {.op = Op::kPrintCharacter}));
    return letter == 'p' ? Pointer(conversion, value) : Integer(conversion, letter, value);
  }

  Conversion TakeConversion() {
    constexpr std::string_view kFlags = "-0#+ ";  // In the order of Style's bits.
    Conversion conversion;
    for (; !rest_.empty() && kFlags.contains(rest_[0]); rest_.remove_prefix(1)) {
      conversion.style |= 1U << kFlags.find(rest_[0]);
    }
    conversion.width = TakeCount();
    if (scan::Skip(rest_, ".")) conversion.precision = TakeCount();
    const std::pair<std::string_view, uint8_t> lengths[] = {
        {"hh", 1},         {"h", 2},          {"ll", 8},         {"L", 8},
        {"l", long_size_}, {"z", long_size_}, {"Z", long_size_}, {"t", long_size_}};
    for (const auto& [letters, size] : lengths) {
      if (scan::Skip(rest_, letters)) conversion.size = size;
    }
    return conversion;
  }

  Operand TakeCount() {
    if (scan::Skip(rest_, "*")) return Convert(arguments_.ParseArgument(), IntType());
    const uint64_t count = scan::TakeDigits(rest_).value_or(0);
    return count <= Program::kMaxWidth ? Constant(count) : Operand();
  }

  static Operand InColumn(const Conversion& conversion, const Operand& text) {
    if (!conversion.has_column()) return text;
    const Operand start =
        Apply(kInteger, {{kInteger, conversion.width}, {kInteger, conversion.precision}},
              {.op = Op::kStartColumn});
    return Apply(kText, {{kInteger, start}, {kText, text}},
                 {.op = Op::kEndColumn, .size = conversion.style});
  }

  static Operand Integer(const Conversion& conversion, char letter, const Operand& value) {
    if (!std::string_view("diuxXo").contains(letter)) return {};
    const IntType type{.size = conversion.size, .is_signed = letter == 'd' || letter == 'i'};
    const uint64_t base = letter == 'o' ? 8 : (letter == 'x' || letter == 'X' ? 16 : 10);
    const uint32_t style = conversion.style | (letter == 'X' ? kUpperCase : 0);
    if (style == 0 && base != 8 && !conversion.has_column()) {
      return Apply(kText, {{kInteger, value}},
                   {.op = base == 10 ? Op::kPrintDecimal : Op::kPrintHex, .type = type});
    }
    return Apply(
        kText, {{kInteger, conversion.width}, {kInteger, conversion.precision}, {kInteger, value}},
        {.op = Op::kPrintInteger, .type = type, .size = style, .value = base});
  }

  // The kernel takes all letters and digits after %p as part of it.
  Operand Pointer(const Conversion& conversion, const Operand& value) {
    const std::string_view kind(rest_.begin(),
                                std::ranges::find_if_not(rest_, absl::ascii_isalnum));
    rest_.remove_prefix(kind.size());
    constexpr std::pair<std::string_view, uint8_t> kSeparators[] = {
        {"h", ' '}, {"hC", ':'}, {"hD", '-'}, {"hN", 0}};
    for (const auto& [letters, separator] : kSeparators) {
      if (kind != letters) continue;
      const Operand count = conversion.width.constant() == 0 ? Constant(1) : conversion.width;
      return Apply(kText, {{kRange, value}, {kInteger, count}},
                   {.op = Op::kPrintBytes, .value = separator});
    }
    const Operand address =
        Convert(value, {.size = std::max(long_size_, value.type.size), .is_signed = false});
    if (kind.empty() || kind == "x" || kind == "K") {
      return InColumn(conversion, Join(Literal("0x", program_),
                                       Apply(kText, {{kInteger, address}},
                                             {.op = Op::kPrintHex, .type = kAddress})));
    }
    const bool has_offset = kind == "S" || kind == "F" || kind == "B";
    if (!has_offset && kind != "s" && kind != "f") return {};
    return InColumn(conversion, Apply(kText, {{kInteger, address}},
                                      {.op = Op::kPrintSymbol, .value = has_offset ? 1U : 0U}));
  }

  std::string_view name_;
  uint8_t long_size_;
  Program program_;
  Tokens tokens_;
  ExpressionParser arguments_;
  std::string_view rest_;  // Of the format string.
};

// A conversion and its argument.
std::pair<std::string_view, std::string> Describe(const Field& field) {
  std::string member = absl::StrCat("REC->", field.name);
  if (field.shape == Field::Shape::kScalar) {
    if (field.type_name.ends_with("char *")) return {"%s", member};
    if (field.type_name.ends_with('*')) return {"%p", member};
    return {field.type.is_signed ? "%lld" : "%llu", member};
  }
  if (field.type_name == "char" || field.type_name == "const char") return {"%s", member};
  const std::string bytes = field.shape == Field::Shape::kArray
                                ? absl::StrCat(field.size == 0 ? UINT16_MAX : field.size)
                                : absl::StrCat("__get_dynamic_array_len(", field.name, ")");
  const int size = field.type.size;
  return {"%s", absl::StrCat("__print_array(", member, ", ", bytes, " / ", size, ", ", size, ")")};
}

}  // namespace

std::optional<Program> CompilePrintFormat(const EventFormat& format, uint8_t long_size,
                                          StringTable* keys) {
  if (format.print_format.size() > kMaxPrintFormatSize) return std::nullopt;
  return PrintCompiler(format, long_size).Compile(keys);
}

Program CompileFieldList(EventFormat format, uint8_t long_size, StringTable* keys) {
  std::string text;
  std::string arguments;
  for (const Field& field : format.fields) {
    if (field.name.starts_with("common_")) continue;
    const auto [conversion, argument] = Describe(field);
    absl::StrAppend(&text, text.empty() ? "" : " ", field.name, "=", conversion);
    absl::StrAppend(&arguments, ", ", argument);
  }
  format.print_format = absl::StrCat("\"", text, "\"", arguments);
  return CompilePrintFormat(format, long_size, keys).value_or(Program());
}

}  // namespace tracemill::hitrace
