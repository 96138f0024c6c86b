#include "symbols/unwind/expression.h"

#include <dwarf.h>

#include "base/byte_reader.h"

namespace tracemill {
namespace {

constexpr int kMaxSteps = 256;

class Evaluator {
 public:
  Evaluator(Bytes expression, FrameState& frame)
      : expression_(expression), in_(expression), frame_(frame) {}

  std::optional<uint64_t> Run(std::optional<uint64_t> first) {
    if (first) Push(first);
    for (int steps = 0; !in_.empty(); ++steps) {
      if (steps == kMaxSteps) return std::nullopt;
      Step(in_.Read<uint8_t>());
    }
    const uint64_t result = Pop();
    return in_.ok() ? std::optional(result) : std::nullopt;
  }

 private:
  void Push(std::optional<uint64_t> value) {
    if (!value) in_.Invalidate();
    stack_.push_back(frame_.Wrap(value.value_or(0)));
  }

  uint64_t Pick(size_t depth) {
    if (depth < stack_.size()) return stack_[stack_.size() - 1 - depth];
    in_.Invalidate();
    return 0;
  }

  uint64_t Pop() {
    const uint64_t top = Pick(0);
    if (!stack_.empty()) stack_.pop_back();
    return top;
  }

  void PushRegister(uint64_t number) {
    const auto offset = static_cast<uint64_t>(in_.ReadSleb());
    Push(frame_.Get(number).transform([&](uint64_t value) { return value + offset; }));
  }

  void Jump(bool is_taken) {
    const int64_t distance = in_.Read<int16_t>();
    if (!is_taken || !in_.ok()) return;
    const uint64_t target = expression_.size() - in_.remaining() + static_cast<uint64_t>(distance);
    in_ = ByteReader(expression_);
    in_.Skip(target);
  }

  int64_t Signed(uint64_t value) const {
    return frame_.word_size == 8 ? static_cast<int64_t>(value) : static_cast<int32_t>(value);
  }

  std::optional<uint64_t> Combine(uint8_t op, uint64_t a, uint64_t b) const {
    switch (op) {
      case DW_OP_and:
        return a & b;
      case DW_OP_or:
        return a | b;
      case DW_OP_xor:
        return a ^ b;
      case DW_OP_plus:
        return a + b;
      case DW_OP_minus:
        return a - b;
      case DW_OP_mul:
        return a * b;
      case DW_OP_shl:
        return b < 64 ? a << b : 0;
      case DW_OP_shr:
        return b < 64 ? a >> b : 0;
      case DW_OP_shra:
        return Signed(a) >> std::min<uint64_t>(b, 63);
      case DW_OP_eq:
        return a == b;
      case DW_OP_ne:
        return a != b;
      case DW_OP_lt:
        return Signed(a) < Signed(b);
      case DW_OP_le:
        return Signed(a) <= Signed(b);
      case DW_OP_gt:
        return Signed(a) > Signed(b);
      case DW_OP_ge:
        return Signed(a) >= Signed(b);
      default:
        return std::nullopt;
    }
  }

  void Step(uint8_t op) {
    if (op >= DW_OP_lit0 && op <= DW_OP_lit31) return Push(op - DW_OP_lit0);
    if (op >= DW_OP_breg0 && op <= DW_OP_breg31) return PushRegister(op - DW_OP_breg0);
    switch (op) {
      case DW_OP_nop:
        return;
      case DW_OP_bregx:
        return PushRegister(in_.ReadUleb());
      case DW_OP_deref:
        return Push(frame_.Load(Pop()));
      case DW_OP_const1u:
        return Push(in_.Read<uint8_t>());
      case DW_OP_const1s:
        return Push(in_.Read<int8_t>());
      case DW_OP_const2u:
        return Push(in_.Read<uint16_t>());
      case DW_OP_const2s:
        return Push(in_.Read<int16_t>());
      case DW_OP_const4u:
        return Push(in_.Read<uint32_t>());
      case DW_OP_const4s:
        return Push(in_.Read<int32_t>());
      case DW_OP_const8u:
      case DW_OP_const8s:
        return Push(in_.Read<uint64_t>());
      case DW_OP_constu:
        return Push(in_.ReadUleb());
      case DW_OP_consts:
        return Push(in_.ReadSleb());
      case DW_OP_dup:
        return Push(Pick(0));
      case DW_OP_over:
        return Push(Pick(1));
      case DW_OP_pick:
        return Push(Pick(in_.Read<uint8_t>()));
      case DW_OP_drop:
        return static_cast<void>(Pop());
      case DW_OP_neg:
        return Push(-Pop());
      case DW_OP_not:
        return Push(~Pop());
      case DW_OP_plus_uconst:
        return Push(Pop() + in_.ReadUleb());
      case DW_OP_skip:
        return Jump(true);
      case DW_OP_bra:
        return Jump(Pop() != 0);
      default:
        break;
    }
    const uint64_t b = Pop();
    const uint64_t a = Pop();
    if (op == DW_OP_swap) Push(b);
    Push(op == DW_OP_swap ? a : Combine(op, a, b));
  }

  Bytes expression_;
  ByteReader in_;
  FrameState& frame_;
  absl::InlinedVector<uint64_t, 8> stack_;
};

}  // namespace

std::optional<uint64_t> EvaluateExpression(Bytes expression, std::optional<uint64_t> first,
                                           FrameState& frame) {
  return Evaluator(expression, frame).Run(first);
}

}  // namespace tracemill
