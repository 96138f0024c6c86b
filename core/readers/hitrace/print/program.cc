#include "readers/hitrace/print/program.h"

namespace tracemill::hitrace {
namespace {

uint64_t Divide(IntType type, uint64_t left, uint64_t right) {
  if (right == 0) return 0;
  if (!type.is_signed) return left / right;
  if (right == UINT64_MAX) return 0 - left;  // The lowest number over -1 would trap.
  return static_cast<uint64_t>(static_cast<int64_t>(left) / static_cast<int64_t>(right));
}

uint64_t IsLess(IntType type, uint64_t a, uint64_t b) {
  return (type.is_signed ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b) ? 1 : 0;
}

uint64_t CalculateWide(Op op, IntType type, uint64_t left, uint64_t right) {
  const uint64_t shift = right & 63;
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return Divide(type, left, right);
    case Op::kRemainder:
      return right == 0 ? 0 : left - (Divide(type, left, right) * right);
    case Op::kAnd:
      return left & right;
    case Op::kOr:
      return left | right;
    case Op::kXor:
      return left ^ right;
    case Op::kShiftLeft:
      return left << shift;
    case Op::kShiftRight:
      return type.is_signed ? static_cast<uint64_t>(static_cast<int64_t>(left) >> shift)
                            : left >> shift;
    case Op::kEqual:
      return left == right ? 1 : 0;
    case Op::kUnequal:
      return left != right ? 1 : 0;
    case Op::kLess:
      return IsLess(type, left, right);
    case Op::kLessOrEqual:
      return 1 - IsLess(type, right, left);
    case Op::kGreater:
      return IsLess(type, right, left);
    default:
      return 1 - IsLess(type, left, right);
  }
}

}  // namespace

uint64_t Calculate(Op op, IntType type, uint64_t left, uint64_t right) {
  return type.Wrap(CalculateWide(op, type, type.Wrap(left), type.Wrap(right)));
}

}  // namespace tracemill::hitrace
