#include "symbols/unwind/arm_code.h"

#include <bit>

#include "base/byte_reader.h"

namespace tracemill {
namespace {

constexpr uint8_t kSp = 13;
constexpr uint8_t kLr = 14;
constexpr uint8_t kPc = 15;
constexpr int kMaxInstructions = 8;

struct Instruction {
  enum class Kind : uint8_t { kOther, kGrow, kShrink, kSetFramePointer, kReturn };

  Kind kind = Kind::kOther;
  uint32_t bytes = 0;      // By which the stack grows or shrinks.
  uint32_t registers = 0;  // That are pushed or popped in them, a bit for each.
};
using Kind = Instruction::Kind;

Instruction Moving(Kind kind, uint32_t registers) {
  return {kind, 4 * static_cast<uint32_t>(std::popcount(registers)), registers};
}

// Both instruction sets encode these alike.
Instruction DecodeLists(uint32_t code) {
  if (code >> 16 == 0xe92d) return Moving(Kind::kGrow, code & 0xffff);
  if (code >> 16 == 0xe8bd) return Moving(Kind::kShrink, code & 0xffff);
  if ((code & 0xffbf0e00) == 0xed2d0a00) return {Kind::kGrow, 4 * (code & 0xff)};    // vpush
  if ((code & 0xffbf0e00) == 0xecbd0a00) return {Kind::kShrink, 4 * (code & 0xff)};  // vpop
  return {};
}

Instruction DecodeArm(uint32_t code) {
  const uint32_t constant = std::rotr(code & 0xff, static_cast<int>((code >> 7) & 0x1e));
  const uint32_t single = 1U << ((code >> 12) & 15);
  if (code >> 12 == 0xe24dd) return {Kind::kGrow, constant};    // sub sp, sp, #n
  if (code >> 12 == 0xe28dd) return {Kind::kShrink, constant};  // add sp, sp, #n
  if ((code & 0xffff0fff) == 0xe52d0004) return Moving(Kind::kGrow, single);
  if ((code & 0xffff0fff) == 0xe49d0004) return Moving(Kind::kShrink, single);
  if (code >> 12 == 0xe28db || code == 0xe1a0b00d) return {Kind::kSetFramePointer};
  return code == 0xe12fff1e ? Instruction{Kind::kReturn} : DecodeLists(code);
}

Instruction DecodeWideThumb(uint32_t code) {
  const uint32_t plain = ((code >> 15) & 0x800) | ((code >> 4) & 0x700) | (code & 0xff);
  const uint32_t constant =
      plain < 0x100 ? plain : std::rotr(0x80 | (plain & 0x7f), static_cast<int>(plain >> 7));
  const uint32_t single = 1U << ((code >> 12) & 15);
  switch (code & 0xfbff8f00) {
    case 0xf1ad0d00:
      return {Kind::kGrow, constant};  // sub.w sp, sp, #n
    case 0xf2ad0d00:
      return {Kind::kGrow, plain};  // subw
    case 0xf10d0d00:
      return {Kind::kShrink, constant};  // add.w
    case 0xf20d0d00:
      return {Kind::kShrink, plain};  // addw
    default:
      break;
  }
  if ((code & 0xffff0fff) == 0xf84d0d04) return Moving(Kind::kGrow, single);
  if ((code & 0xffff0fff) == 0xf85d0b04) return Moving(Kind::kShrink, single);
  return DecodeLists(code);
}

Instruction DecodeThumb(uint32_t code) {
  const bool has_more = (code & 0x100) != 0;
  if (code >> 9 == 0xb400 >> 9)
    return Moving(Kind::kGrow, (code & 0xff) | (has_more ? 1U << kLr : 0));
  if (code >> 9 == 0xbc00 >> 9)
    return Moving(Kind::kShrink, (code & 0xff) | (has_more ? 1U << kPc : 0));
  if (code >> 7 == 0xb080 >> 7) return {Kind::kGrow, 4 * (code & 0x7f)};
  if (code >> 7 == 0xb000 >> 7) return {Kind::kShrink, 4 * (code & 0x7f)};
  if (code >> 8 == 0xaf || code == 0x466f) return {Kind::kSetFramePointer};
  return {code == 0x4770 ? Kind::kReturn : Kind::kOther};
}

Instruction TakeInstruction(ByteReader& in, InstructionSet set) {
  if (set == InstructionSet::kArm) return DecodeArm(in.Read<uint32_t>());
  const uint32_t first = in.Read<uint16_t>();
  return first < 0xe800 ? DecodeThumb(first) : DecodeWideThumb((first << 16) | in.Read<uint16_t>());
}

// The registers lie in order, from `offset` beyond `base`.
void Restore(uint32_t registers, uint8_t base, uint32_t offset, UnwindRule& rule) {
  for (; registers != 0; registers &= registers - 1, offset += 4) {
    const auto number = static_cast<uint8_t>(std::countr_zero(registers));
    const Formula place = Formula::StoredAt(base, static_cast<int32_t>(offset));
    if (number >= kLr) {
      rule.return_address = place;
    } else if (number != kSp) {
      rule.Restore(number, place);
    }
  }
}

}  // namespace

std::optional<UnwindRule> RuleInArmPrologue(Bytes done, InstructionSet set) {
  UnwindRule rule{.return_address = Formula::Sum(kLr, 0)};
  uint32_t size = 0;
  uint32_t pushed = 0;
  ByteReader in(done);
  for (int count = 0; !in.empty(); ++count) {
    const auto [kind, bytes, registers] = TakeInstruction(in, set);
    if (count == kMaxInstructions || (kind != Kind::kGrow && kind != Kind::kSetFramePointer) ||
        (pushed & registers) != 0) {
      return std::nullopt;
    }
    size += bytes;
    pushed |= registers;
    Restore(registers, Formula::kCfa, -size, rule);
  }
  rule.cfa = Formula::Sum(kSp, static_cast<int32_t>(size));
  return rule;
}

std::optional<UnwindRule> RuleInArmEpilogue(Bytes to_do, InstructionSet set) {
  UnwindRule rule{.return_address = Formula::Sum(kLr, 0)};
  uint32_t size = 0;
  uint32_t popped = 0;
  bool returns = false;
  ByteReader in(to_do);
  for (int count = 0; count < kMaxInstructions && !returns; ++count) {
    const auto [kind, bytes, registers] = TakeInstruction(in, set);
    returns = kind == Kind::kReturn || (registers >> kPc != 0 && kind == Kind::kShrink);
    if (kind != Kind::kShrink) break;
    Restore(registers, kSp, size, rule);
    size += bytes;
    popped |= registers;
  }
  // With lr restored, a tail call may follow.
  if (!returns && popped >> kLr == 0) return std::nullopt;
  rule.cfa = Formula::Sum(kSp, static_cast<int32_t>(size));
  return rule;
}

}  // namespace tracemill
