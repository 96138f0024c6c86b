// The functions of the Linux and HongMeng kernels that print formats call.
#include <algorithm>

#include "readers/hitrace/print/expression_parser.h"

namespace tracemill::hitrace {
namespace {

using enum Operand::Kind;

Operand ThreadState(const Operand& state, Program& program) {
  constexpr std::pair<uint64_t, std::string_view> kStates[] = {
      {0x10, "X"}, {2, "D"}, {0x100, "R+"}, {0, "R"}, {1, "S"}};
  Operand text = Literal("?", program);
  for (const auto& [value, name] : kStates) {
    text =
        Choose(Binary(Op::kEqual, state, Constant(value)), Literal(name, program), std::move(text));
  }
  return text;
}

}  // namespace

Operand ExpressionParser::ParseCall(std::string_view name) {
  if (name.starts_with("__get_")) return ParseFieldCall(name);
  if (!name.starts_with("__")) return ParseHongMengCall(name);
  Operand first = Parse();
  if (!first.ok()) return {};
  if (name == "__print_symbolic" || name == "__print_flags")
    first = Convert(std::move(first), long_type_);
  if (name.starts_with("__print_symbolic")) return ParseTable(Op::kPrintSymbolic, first);
  if (name.starts_with("__print_flags")) return ParseTable(Op::kPrintFlags, first);
  const Operand second = ParseArgument();
  if (name == "__builtin_expect" && second.ok()) return first;
  if (name == "__print_hex" || name == "__print_hex_str") {
    return Apply(kText, {{kRange, first}, {kInteger, second}},
                 {.op = Op::kPrintBytes, .value = name == "__print_hex" ? uint64_t{' '} : 0});
  }
  if (name != "__print_array" || !second.ok()) return {};
  return Apply(kText, {{kRange, first}, {kInteger, second}, {kInteger, ParseArgument()}},
               {.op = Op::kPrintArray});
}

// __get_str, __get_dynamic_array and the like, with or without "rel_".
Operand ExpressionParser::ParseFieldCall(std::string_view name) {
  const Field* const field = format_.Find(tokens_.TakeName());
  if (field == nullptr) return {};
  Operand range = ReadField(*field);
  range.type = kByte;
  if (name.ends_with("_str") || name.ends_with("_dynamic_array")) return range;
  if (name.ends_with("_bitmask") || name.ends_with("_cpumask")) {
    return Apply(kText, {{kRange, range}}, {.op = Op::kPrintBitmask});
  }
  if (!name.ends_with("_dynamic_array_len")) return {};
  return Apply(
      kInteger, {},
      {.op = Op::kField, .type = {.size = 2, .is_signed = false}, .value = field->offset + 2U});
}

Operand ExpressionParser::ParseHongMengCall(std::string_view name) {
  const Operand first = Parse();
  if (!first.ok()) return {};
  if (name == "hm_trace_tcb_state2str") return ThreadState(first, program_);
  if (name == "trace_cmdline_of") {
    if (!tokens_.Take(",") || tokens_.TakeName().empty()) return {};  // A buffer of the kernel's.
    return Apply(kText, {{kInteger, first}}, {.op = Op::kPrintThreadName});
  }
  const Operand second = ParseArgument();
  if (name == "hm_trace_tcb_unpack_schedinfo" && second.ok()) {
    return Apply(kText, {{kRange, first}},
                 {.op = Op::kPrintSchedInfo, .value = format_.Find("cg") == nullptr ? 1U : 0U});
  }
  if (name != "hm_trace_sched_blocked_reason_of") return {};
  // Only the kernel can name the address.
  Operand text = Join(Literal("0x", program_), Apply(kText, {{kInteger, second}},
                                                     {.op = Op::kPrintHex, .type = {8, false}}));
  text = Join(std::move(text), Literal(" cnode_idx=", program_));
  return Join(std::move(text),
              Apply(kText, {{kInteger, first}}, {.op = Op::kPrintDecimal, .type = first.type}));
}

std::optional<std::string> ExpressionParser::TextOf(const Operand& literal) const {
  if (!literal.is_literal()) return std::nullopt;
  return program_.text.substr(static_cast<size_t>(literal.code[0].value), literal.code[0].size);
}

// [, "separator"], {value, "name"}... An entry with no name ends the table. A symbolic one
// whose value only the kernel knows is passed over, so that its number is printed instead.
Operand ExpressionParser::ParseTable(Op op, const Operand& value) {
  std::vector<NamedValue> table;
  if (op == Op::kPrintFlags) {
    const std::optional<std::string> separator = TextOf(ParseArgument());
    if (!separator) return {};
    table.push_back({.value = 0, .name = *separator});
  }
  const size_t first = table.size();
  bool has_ended = false;
  while (tokens_.Take(",") && tokens_.Take("{")) {
    if (tokens_.Take("}")) continue;
    const std::optional<uint64_t> key = Convert(Parse(), value.type).constant();
    if (!key && op == Op::kPrintFlags) return {};
    const Operand name = Closed(ParseArgument(), "}");
    const std::optional<std::string> text = TextOf(name);
    if (!text && name.constant() != 0) return {};
    has_ended = has_ended || !text;
    if (key && !has_ended) table.push_back({.value = *key, .name = *text});
  }
  if (table.empty()) return {};
  const Instruction print{.op = op,
                          .size = static_cast<uint32_t>(table.size() - first),
                          .value = program_.names.size() + first};
  program_.names.append_range(table);
  return Apply(kText, {{kInteger, value}}, print);
}

}  // namespace tracemill::hitrace
