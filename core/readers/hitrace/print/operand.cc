#include "readers/hitrace/print/operand.h"

#include <utility>

namespace tracemill::hitrace {
namespace {

using enum Operand::Kind;

Operand Checked(Operand operand) {
  if (operand.code.size() > Program::kMaxSize) return {};
  return operand;
}

constexpr IntType kOffset{.size = 2, .is_signed = false};

// For an array field, and for HongMeng's `(char *)REC + (REC->__data_loc_name & 0xffff)`.
std::optional<Instruction> PrintInOneStep(const Operand& string) {
  const Code& code = string.code;
  if (string.kind != kRange || code[0].op != Op::kConstant) return std::nullopt;
  if (code.size() == 1) return Instruction{.op = Op::kPrintFixedString, .value = code[0].value};
  if (code.size() == 3 && code[0].value == uint64_t{kRecordEnd} << 32 && code[1].op == Op::kField &&
      code[1].type == kOffset && code[2].op == Op::kAdvance && code[2].type.size == 1) {
    return Instruction{.op = Op::kPrintStringAt, .type = kOffset, .value = code[1].value};
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> Operand::constant() const {
  if (kind != kInteger || code.size() != 1 || code[0].op != Op::kConstant) return std::nullopt;
  return code[0].value;
}

Operand Constant(uint64_t value, IntType type) {
  return {
      .kind = kInteger, .type = type, .code = {{.op = Op::kConstant, .value = type.Wrap(value)}}};
}

Operand Range(uint32_t begin, uint32_t end, IntType element) {
  return {.kind = kRange,
          .type = element,
          .code = {{.op = Op::kConstant, .value = uint64_t{end} << 32 | begin}}};
}

Operand Literal(std::string_view text, Program& program) {
  const Instruction print{.op = Op::kPrintText,
                          .size = static_cast<uint32_t>(text.size()),
                          .value = program.text.size()};
  program.text += text;
  return {.kind = kText, .code = {print}};
}

Operand Apply(Operand::Kind result, std::initializer_list<Input> inputs,
              const Instruction& instruction) {
  Operand applied{.kind = result, .type = instruction.type};
  for (const auto& [kind, operand] : inputs) {
    if (operand.kind != kind) return {};
    applied.code.append_range(operand.code);
  }
  applied.code.push_back(instruction);
  return Checked(std::move(applied));
}

Operand Convert(Operand operand, IntType type) {
  if (const std::optional<uint64_t> value = operand.constant()) return Constant(*value, type);
  if (operand.kind != kInteger || (type.size < 8 && operand.type != type)) {
    return Apply(kInteger, {{kInteger, operand}}, {.op = Op::kConvert, .type = type});
  }
  return {.kind = kInteger, .type = type, .code = std::move(operand.code)};
}

Operand Binary(Op op, Operand left, const Operand& right) {
  if (left.kind == kRange && op == Op::kAdd) {
    return Apply(kRange, {{kRange, left}, {kInteger, right}},
                 {.op = Op::kAdvance, .type = left.type});
  }
  const bool is_comparison = op >= Op::kEqual;
  if (!is_comparison && (left.is_opaque || right.is_opaque)) return {};
  const bool is_shift = op == Op::kShiftLeft || op == Op::kShiftRight;
  const IntType type = is_shift ? left.type.Promoted() : CommonType(left.type, right.type);
  const IntType result_type = is_comparison ? IntType() : type;
  if (const auto a = left.constant(), b = right.constant(); a && b) {
    return Constant(Calculate(op, type, *a, *b), result_type);
  }
  if (left.kind != kInteger || right.kind != kInteger) return {};
  if (op == Op::kAnd && right.constant() == 0xffff && left.code.size() == 1 &&
      left.code[0].op == Op::kField && left.code[0].type.size >= kOffset.size) {
    left.code[0].type = kOffset;
    return {.kind = kInteger, .type = result_type, .code = std::move(left.code)};
  }
  left.code.append_range(right.code);  // In place, so that a long chain takes linear time.
  left.code.push_back({.op = op, .type = type});
  return Checked({.kind = kInteger, .type = result_type, .code = std::move(left.code)});
}

Operand Truth(Operand operand) {
  if (operand.kind == kRange) return Constant(1);
  return Binary(Op::kUnequal, std::move(operand), Constant(0));
}

Operand Element(const Operand& array, const Operand& index) {
  if (!array.is_literal()) {
    return Apply(kInteger, {{kRange, array}, {kInteger, index}},
                 {.op = Op::kElement, .type = array.type});
  }
  const Instruction& text = array.code[0];
  return Apply(kInteger, {{kInteger, index}},
               {.op = Op::kCharacter, .type = kByte, .size = text.size, .value = text.value});
}

Operand Choose(const Operand& condition, Operand if_true, Operand if_false) {
  if (if_true.kind == kInteger && if_false.kind == kInteger) {
    const IntType type = CommonType(if_true.type, if_false.type);
    if_true = Convert(std::move(if_true), type);
    if_false = Convert(std::move(if_false), type);
  } else {
    if_true = AsString(std::move(if_true));
    if_false = AsString(std::move(if_false));
  }
  if (!if_true.ok() || !if_false.ok()) return {};
  if (const std::optional<uint64_t> value = condition.constant())
    return *value != 0 ? if_true : if_false;
  const Operand test = condition.kind == kRange ? Constant(1) : condition;
  const auto size_of = [](const Operand& branch) {
    return static_cast<uint32_t>(branch.code.size());
  };
  Operand choice =
      Apply(if_true.kind, {{kInteger, test}},
            {.op = Op::kJumpIfZero, .type = if_true.type, .size = size_of(if_true) + 1});
  choice.code.append_range(if_true.code);
  choice.code.push_back({.op = Op::kJump, .size = size_of(if_false)});
  choice.code.append_range(if_false.code);
  return Checked(std::move(choice));
}

Operand AsString(Operand operand) {
  if (operand.kind == kText) return operand;
  if (const std::optional<Instruction> print = PrintInOneStep(operand))
    return {.kind = kText, .code = {*print}};
  if (operand.kind == kRange) return Apply(kText, {{kRange, operand}}, {.op = Op::kPrintString});
  return Apply(kText, {{kInteger, operand}}, {.op = Op::kPrintKernelString});
}

Operand Join(Operand first, const Operand& second) {
  if (first.kind != kText || second.kind != kText) return {};
  first.code.append_range(second.code);
  return Checked(std::move(first));
}

}  // namespace tracemill::hitrace
