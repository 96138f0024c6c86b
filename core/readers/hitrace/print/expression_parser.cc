#include "readers/hitrace/print/expression_parser.h"

#include <algorithm>

#include "base/scan.h"

namespace tracemill::hitrace {
namespace {

using enum Operand::Kind;

struct BinaryOperator {
  std::string_view sign;
  int precedence;
  Op op;
};

constexpr int kLastLogicalPrecedence = 2;
constexpr BinaryOperator kBinaryOperators[] = {
    {"||", 1, Op::kOr},
    {"&&", 2, Op::kAnd},
    {"|", 3, Op::kOr},
    {"^", 4, Op::kXor},
    {"&", 5, Op::kAnd},
    {"==", 6, Op::kEqual},
    {"!=", 6, Op::kUnequal},
    {"<", 7, Op::kLess},
    {"<=", 7, Op::kLessOrEqual},
    {">", 7, Op::kGreater},
    {">=", 7, Op::kGreaterOrEqual},
    {"<<", 8, Op::kShiftLeft},
    {">>", 8, Op::kShiftRight},
    {"+", 9, Op::kAdd},
    {"-", 9, Op::kSubtract},
    {"*", 10, Op::kMultiply},
    {"/", 10, Op::kDivide},
    {"%", 10, Op::kRemainder},
};

// Old kernels leave these enumerators in their formats, and the interrupt events need them.
constexpr std::string_view kSoftIrqs[] = {
    "HI_SOFTIRQ",       "TIMER_SOFTIRQ",   "NET_TX_SOFTIRQ", "NET_RX_SOFTIRQ",  "BLOCK_SOFTIRQ",
    "IRQ_POLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",  "HRTIMER_SOFTIRQ", "RCU_SOFTIRQ"};

Operand Named(std::string_view name) {
  if (name == "REC") {
    Operand record = Range(0, kRecordEnd, kByte);
    record.is_record = true;
    return record;
  }
  if (name == "NULL" || name == "false") return Constant(0);
  if (name == "true") return Constant(1);
  const auto* const soft_irq = std::ranges::find(kSoftIrqs, name);
  if (soft_irq == std::end(kSoftIrqs)) return {};
  return Constant(static_cast<uint64_t>(soft_irq - std::begin(kSoftIrqs)));
}

}  // namespace

Operand ReadField(const Field& field) {
  if (field.shape == Field::Shape::kScalar) {
    return Apply(kInteger, {}, {.op = Op::kField, .type = field.type, .value = field.offset});
  }
  const uint32_t end = uint32_t{field.offset} + field.size;
  if (field.shape == Field::Shape::kArray) {
    Operand array = Range(field.offset, field.size == 0 ? kRecordEnd : end, field.type);
    array.array_size = field.size;
    return array;
  }
  return Apply(kRange, {},
               {.op = Op::kDynamicRange,
                .type = field.type,
                .size = field.shape == Field::Shape::kRelative ? end : 0,
                .value = field.offset});
}

Operand ExpressionParser::Nested(Operand (ExpressionParser::*parse)()) {
  if (nesting_ == kMaxNesting) return {};
  ++nesting_;
  Operand operand = (this->*parse)();
  --nesting_;
  return operand;
}

Operand ExpressionParser::Closed(Operand operand, std::string_view sign) {
  if (!tokens_.Take(sign)) return {};
  return operand;
}

Operand ExpressionParser::Parse() {
  Operand condition = ParseBinary(0);
  if (!condition.ok() || !tokens_.Take("?")) return condition;
  Operand if_true = Closed(Nested(&ExpressionParser::Parse), ":");
  if (!if_true.ok()) return {};
  return Choose(condition, std::move(if_true), Nested(&ExpressionParser::Parse));
}

Operand ExpressionParser::ParseBinary(int least_precedence) {
  Operand left = ParseUnary();
  while (left.ok() && tokens_.kind() == Tokens::Kind::kSign) {
    const auto* const found =
        std::ranges::find(kBinaryOperators, tokens_.text(), &BinaryOperator::sign);
    if (found == std::end(kBinaryOperators) || found->precedence < least_precedence) break;
    tokens_.Advance();
    Operand right = ParseBinary(found->precedence + 1);
    // Nothing has side effects, so both sides of && and || can be evaluated.
    if (found->precedence <= kLastLogicalPrecedence) {
      left = Truth(std::move(left));
      right = Truth(std::move(right));
    }
    left = Binary(found->op, std::move(left), right);
  }
  return left;
}

Operand ExpressionParser::ParseUnary() { return Nested(&ExpressionParser::ParsePrefixed); }

Operand ExpressionParser::ParsePrefixed() {
  if (tokens_.Take("-")) return Binary(Op::kSubtract, Constant(0), ParseUnary());
  if (tokens_.Take("+")) return Binary(Op::kAdd, Constant(0), ParseUnary());
  if (tokens_.Take("~")) return Binary(Op::kXor, ParseUnary(), Constant(UINT64_MAX));
  if (tokens_.Take("!")) return Binary(Op::kEqual, Truth(ParseUnary()), Constant(0));
  if (tokens_.Take("*")) return Element(ParseUnary(), Constant(0));
  if (tokens_.Take("sizeof")) return ParseSizeOf();
  if (const std::optional<Type> type = TakeTypeInParentheses()) return Cast(ParseUnary(), *type);
  return ParsePostfix();
}

Operand ExpressionParser::ParseSizeOf() {
  if (const std::optional<Type> type = TakeTypeInParentheses()) {
    if (type->is_pointer) return Constant(long_type_.size, long_type_);
    return type->integer ? Constant(type->integer->size, long_type_) : Operand();
  }
  const Operand operand = ParseUnary();
  if (operand.kind == kInteger) return Constant(operand.type.size, long_type_);
  return operand.array_size > 0 ? Constant(operand.array_size, long_type_) : Operand();
}

std::optional<ExpressionParser::Type> ExpressionParser::TakeTypeInParentheses() {
  Tokens ahead = tokens_;
  if (!ahead.Take("(") || ahead.kind() != Tokens::Kind::kName) return std::nullopt;
  std::string words(ahead.TakeName());
  while (ahead.kind() == Tokens::Kind::kName) (words += ' ') += ahead.TakeName();
  Type type{.integer = IntTypeNamed(words, long_type_.size),
            .is_bool = words == "bool" || words == "_Bool"};
  const auto field = std::ranges::find(format_.fields, words, &Field::type_name);
  if (!type.integer && field != format_.fields.end()) type.integer = field->type;
  for (; ahead.Take("*"); type.is_pointer = true) {
    if (words.ends_with("void")) type.integer = kByte;
    if (type.is_pointer) type.integer = long_type_;
  }
  if ((!type.integer && !type.is_pointer) || !ahead.Take(")")) return std::nullopt;
  tokens_ = ahead;
  return type;
}

Operand ExpressionParser::Cast(Operand operand, const Type& type) const {
  if (!type.is_pointer) {
    return Convert(type.is_bool ? Truth(std::move(operand)) : std::move(operand), *type.integer);
  }
  if (operand.kind == kText) return operand;
  if (operand.kind == kRange) {
    if (!type.integer) return {};
    return {.kind = kRange, .type = *type.integer, .code = std::move(operand.code)};
  }
  Operand address = Convert(std::move(operand), long_type_);
  address.is_opaque = !type.integer || type.integer->size != 1;
  return address;
}

Operand ExpressionParser::ParsePostfix() {
  Operand operand = ParsePrimary();
  while (operand.ok()) {
    if (tokens_.Take("[")) {
      operand = Element(operand, Closed(Parse(), "]"));
    } else if (tokens_.Take("->")) {
      operand = operand.is_record ? ParseMember() : Operand();
    } else {
      break;
    }
  }
  return operand;
}

Operand ExpressionParser::ParseMember() {
  std::string_view name = tokens_.TakeName();
  const bool wants_location = scan::Skip(name, "__data_loc_");
  const Field* const field = format_.Find(name);
  if (field == nullptr) return {};
  if (!wants_location) return ReadField(*field);
  return ReadField({.type = {.size = 4, .is_signed = false}, .offset = field->offset});
}

Operand ExpressionParser::ParsePrimary() {
  if (tokens_.kind() == Tokens::Kind::kString) return Literal(tokens_.TakeString(), program_);
  if (tokens_.kind() == Tokens::Kind::kNumber) {
    Operand number = Constant(tokens_.number(), tokens_.number_type());
    tokens_.Advance();
    return number;
  }
  if (tokens_.Take("(")) return Closed(Parse(), ")");
  const std::string_view name = tokens_.TakeName();
  return tokens_.Take("(") ? Closed(ParseCall(name), ")") : Named(name);
}

}  // namespace tracemill::hitrace
