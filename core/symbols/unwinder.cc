#include "symbols/unwinder.h"

#include <bit>
#include <optional>

#include "base/byte_reader.h"
#include "symbols/unwind/expression.h"
#include "symbols/unwind/frame_state.h"

namespace tracemill {
namespace {

using Kind = AddressSpace::Kind;
using Place = AddressSpace::Place;

constexpr uint8_t kThumbFramePointer = 7;
constexpr uint8_t kArmPc = 15;
constexpr int kNoNumber = -1;

// The DWARF number of the register that perf gives this bit.
int DwarfNumber(Machine machine, int bit) {
  // perf has ax, bx, cx, dx, si, di, bp, sp and ip, and r8 from bit 16.
  constexpr std::array<int, 9> kX8664{0, 3, 2, 1, 4, 5, 6, 7, 16};
  constexpr std::array<int, 9> kX86{0, 3, 1, 2, 6, 7, 5, 4, 8};
  const auto index = static_cast<size_t>(bit);
  switch (machine) {
    case Machine::kX8664:
      return bit < 9 ? kX8664[index] : bit >= 16 && bit < 24 ? bit - 8 : kNoNumber;
    case Machine::kX86:
      return bit < 9 ? kX86[index] : kNoNumber;
    case Machine::kArm64:
      return bit < 32 ? bit : kNoNumber;
    case Machine::kArm:
      return bit < kArmPc ? bit : kNoNumber;
    default:
      return kNoNumber;
  }
}

class Walk {
 public:
  Walk(const Registers& registers, CallingConvention convention, Bytes stack, AddressSpace& space)
      : convention_(convention),
        space_(space),
        address_(RuntimeAddress{registers.pc}),
        floor_(registers.values[convention.stack_pointer]),
        frame_{registers, stack, floor_, convention.word_size},
        place_(space.Locate(address_)) {}

  RuntimeAddress address() const { return address_; }

  // Moves to the caller, or says why it cannot.
  std::optional<UnwindEnd> Step() {
    const UnwindRule* const rule = place_.rule;
    if (rule == nullptr) [[unlikely]] {
      if (place_.kind == Kind::kKnown) return FollowFramePointer();
      return place_.kind == Kind::kMissing ? UnwindEnd::kMissingBinary : UnwindEnd::kBadFrame;
    }
    if (rule->return_address.kind == Formula::Kind::kUndefined) return UnwindEnd::kComplete;
    frame_.has_left_stack = false;
    if (const std::optional<uint64_t> cfa = Evaluate(rule->cfa, std::nullopt)) {
      return Follow(*rule, *cfa);
    }
    return frame_.has_left_stack ? UnwindEnd::kStackCut : FollowFramePointer();
  }

 private:
  Machine machine() const { return frame_.registers.machine; }

  [[gnu::always_inline]] std::optional<uint64_t> Evaluate(const Formula& formula,
                                                          std::optional<uint64_t> cfa) {
    std::optional<uint64_t> value;
    if (formula.kind == Formula::Kind::kSum) [[likely]] {
      value = formula.base == Formula::kCfa ? cfa : frame_.Get(formula.base);
      if (value) value = frame_.Wrap(*value + static_cast<uint64_t>(int64_t{formula.offset}));
    } else if (formula.kind == Formula::Kind::kExpression) {
      value = EvaluateExpression(AsBytes(formula.expression), cfa, frame_);
    }
    return value && formula.is_address ? frame_.Load(*value) : value;
  }

  std::optional<UnwindEnd> Follow(const UnwindRule& rule, uint64_t cfa) {
    const std::optional<uint64_t> pc = Evaluate(rule.return_address, cfa);
    if (!pc) return frame_.has_left_stack ? UnwindEnd::kStackCut : UnwindEnd::kNoRule;
    if (*pc == 0) return UnwindEnd::kComplete;
    // Only a function that has saved nothing shares its caller's stack pointer. A signal handler
    // may have a stack of its own.
    const bool has_risen = cfa > floor_ || (cfa == floor_ && is_interrupted_);
    if (!has_risen && !rule.is_signal_frame) return UnwindEnd::kBadFrame;
    if (!Enter(*pc, rule.is_signal_frame)) return UnwindEnd::kBadFrame;

    if (rule.computed.empty()) [[likely]] {
      Leave(*pc, cfa);
    } else {
      LeaveComputing(rule, *pc, cfa);
    }
    for (const auto& [target, offset] : rule.saved) {
      const uint64_t slot = cfa + static_cast<uint64_t>(int64_t{offset});
      // GCC's x86 epilogues pop registers and do not say so. The slot is then below the stack.
      if (slot >= frame_.stack_start) frame_.Set(target, frame_.Load(slot));
    }
    return std::nullopt;
  }

  // Each formula needs the registers as they were.
  void LeaveComputing(const UnwindRule& rule, uint64_t pc, uint64_t cfa) {
    absl::InlinedVector<std::pair<uint8_t, std::optional<uint64_t>>, Registers::kCount> values;
    for (const auto& [target, formula] : rule.computed) {
      values.emplace_back(target, Evaluate(formula, cfa));
    }
    Leave(pc, cfa);
    for (const auto& [target, value] : values) frame_.Set(target, value);
  }

  std::optional<UnwindEnd> FollowFramePointer() {
    if (machine() != Machine::kArm) return FollowFrameRecord(convention_.frame_pointer);
    // A sample does not say which instruction set it stopped in.
    if (is_interrupted_ && !FollowFrameRecord(kThumbFramePointer)) return std::nullopt;
    const bool is_thumb = !is_interrupted_ && (frame_.registers.pc & 1) != 0;
    return FollowFrameRecord(is_thumb ? kThumbFramePointer : convention_.frame_pointer);
  }

  // The register points at its own last value, which the return address follows.
  std::optional<UnwindEnd> FollowFrameRecord(uint8_t pointer) {
    const uint64_t word = convention_.word_size;
    const std::optional<uint64_t> record = frame_.Get(pointer);
    if (!record || *record < floor_ || *record % word != 0) return UnwindEnd::kNoRule;
    const std::optional<uint64_t> outer = frame_.Load(*record);
    const std::optional<uint64_t> pc = frame_.Load(*record + word);
    if (!outer || !pc || !Enter(*pc, false)) return UnwindEnd::kNoRule;
    Leave(*pc, *record + (2 * word));
    // Where the others were saved is unknown, and on ARM the record can be anywhere in its frame.
    const std::optional<uint64_t> stack_pointer = frame_.Get(convention_.stack_pointer);
    frame_.registers.known = 0;
    if (!convention_.has_link_register) frame_.Set(convention_.stack_pointer, stack_pointer);
    frame_.Set(pointer, outer);
    return std::nullopt;
  }

  // Makes the code that `pc` returns to the current place, if it is mapped.
  [[gnu::always_inline]] bool Enter(uint64_t pc, bool is_interrupted) {
    if (machine() == Machine::kArm) pc &= ~uint64_t{1};
    if (!is_interrupted) --pc;
    if (machine() != Machine::kArm64) return EnterAt(pc, is_interrupted);
    // A signature fills the bits that addresses do not use, and kernels differ in how many those
    // are.
    for (const int bits : {48, 47, 42, 39}) {
      if (EnterAt(pc & ((uint64_t{1} << bits) - 1), is_interrupted)) return true;
    }
    return false;
  }

  [[gnu::always_inline]] bool EnterAt(uint64_t address, bool is_interrupted) {
    const Place place = space_.Locate(RuntimeAddress{address});
    if (place.kind == Kind::kUnmapped) return false;
    place_ = place;
    address_ = RuntimeAddress{address};
    is_interrupted_ = is_interrupted;
    return true;
  }

  void Leave(uint64_t pc, uint64_t stack_pointer) {
    floor_ = stack_pointer;
    frame_.registers.pc = pc;
    frame_.Set(convention_.stack_pointer, stack_pointer);
    frame_.Set(convention_.return_address,
               convention_.has_link_register ? std::nullopt : std::optional(pc));
  }

  CallingConvention convention_;
  AddressSpace& space_;
  RuntimeAddress address_;
  uint64_t floor_;  // The stack pointer is at least this.
  FrameState frame_;
  Place place_;
  bool is_interrupted_ = true;
};

}  // namespace

Registers Registers::FromPerf(Machine kernel, bool is_32_bit, uint64_t mask, Bytes values) {
  Registers registers{.machine = kernel};
  if (is_32_bit && kernel == Machine::kArm64) registers.machine = Machine::kArm;
  if (is_32_bit && kernel == Machine::kX8664) registers.machine = Machine::kX86;
  const bool is_short = registers.machine == Machine::kArm || registers.machine == Machine::kX86;
  const int pc_bit = kernel == Machine::kArm64 ? 32 : kernel == Machine::kArm ? kArmPc : 8;
  for (ByteReader in(values); mask != 0 && in.remaining() >= sizeof(uint64_t); mask &= mask - 1) {
    const int bit = std::countr_zero(mask);
    const uint64_t value = in.Read<uint64_t>() & (is_short ? UINT32_MAX : UINT64_MAX);
    if (bit == pc_bit) registers.pc = value;
    const int number = DwarfNumber(registers.machine, bit);
    if (number == kNoNumber) continue;
    registers.values[static_cast<size_t>(number)] = value;
    registers.known |= 1U << number;
  }
  if (registers.machine == Machine::kArm) registers.pc &= ~uint64_t{1};
  return registers;
}

UnwindEnd Unwind(const Registers& registers, Bytes stack, AddressSpace& space,
                 std::vector<RuntimeAddress>& frames) {
  const std::optional<CallingConvention> convention = ConventionOf(registers.machine);
  if (!convention || registers.pc == 0) return UnwindEnd::kUnsupported;
  frames.push_back(RuntimeAddress{registers.pc});
  if (((registers.known >> convention->stack_pointer) & 1) == 0) return UnwindEnd::kUnsupported;
  Walk walk(registers, *convention, stack, space);
  for (size_t count = 1;; ++count) {
    if (const std::optional<UnwindEnd> end = walk.Step()) return *end;
    if (count == kMaxUnwoundFrames) return UnwindEnd::kTooDeep;
    frames.push_back(walk.address());
  }
}

}  // namespace tracemill
