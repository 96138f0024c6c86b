#include "readers/hitrace/print/field_compiler.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/events/fields.h"
#include "model/events/scheduling.h"

namespace tracemill::hitrace {
namespace {

constexpr char kPlaceholder = '\x01';

bool PrintsOnlyANumber(const Code& code) {
  const auto prints = [](const Instruction& step) { return step.op >= Op::kPrintText; };
  return code.back().op == Op::kPrintDecimal && std::ranges::count_if(code, prints) == 1;
}

Code GiveNumber(Code code) {
  const IntType type = code.back().type;
  if (code.size() == 2 && code[0].op == Op::kField && code[0].type.size == type.size) {
    return {{.op = Op::kGiveField, .type = type, .value = code[0].value}};
  }
  code.back().op = Op::kGiveNumber;
  return code;
}

// Takes a conversion for each placeholder. The last instruction lacks its key.
Code Give(std::string_view value, std::span<const Code>& conversions, Program& program) {
  const auto take = [&conversions]() -> const Code& {
    return std::exchange(conversions, conversions.subspan(1)).front();
  };
  if (value.size() == 1 && value[0] == kPlaceholder && PrintsOnlyANumber(conversions.front())) {
    return GiveNumber(take());
  }
  Code code;
  while (!value.empty()) {
    const bool has_conversion = value.contains(kPlaceholder);
    const std::string_view text = scan::TakeUntil(value, kPlaceholder);
    if (!text.empty()) code.append_range(Literal(text, program).code);
    if (has_conversion) code.append_range(take());
  }
  code.push_back({.op = Op::kGiveText});
  return code;
}

}  // namespace

void FieldCompiler::AddText(std::string_view text) {
  is_ambiguous_ |= text.contains(kPlaceholder);
  outline_ += text;
}

void FieldCompiler::AddConversion(const Operand& conversion) {
  outline_ += kPlaceholder;
  conversions_.push_back(conversion.code);
}

void FieldCompiler::Compile(std::string_view event_name, StringTable& strings,
                            Program& program) const {
  if (is_ambiguous_) return;
  std::vector<Code> fields;
  std::string keys;
  std::span<const Code> conversions = conversions_;
  for (std::string_view rest = absl::StripTrailingAsciiWhitespace(outline_); !rest.empty();) {
    const std::string_view key = TakeKey(rest);
    if (scan::FindUnusual(key) < key.size() || key.contains('#') ||
        fields.size() == kMaxEventFields)
      return;
    Instruction& give =
        fields.emplace_back(Give(TakeValue(rest, ' '), conversions, program)).back();
    give.size = Raw(strings.Intern(key));
    absl::StrAppend(&keys, key, give.op == Op::kGiveText ? " " : "# ");
  }
  program.field_count = FieldsNeeded(event_name, keys);
  for (const Code& field : std::span(fields).first(program.field_count))
    program.field_code.append_range(field);
}

}  // namespace tracemill::hitrace
