// As "Exception Handling ABI for the Arm Architecture" lays them out.
#include "symbols/unwind/arm_table.h"

#include <array>
#include <bit>

#include "base/byte_reader.h"

namespace tracemill {
namespace {

constexpr size_t kEntrySize = 8;
constexpr uint32_t kCannotUnwind = 1;
constexpr uint32_t kCompact = 1U << 31;
constexpr uint8_t kSp = 13;
constexpr uint8_t kLr = 14;
constexpr uint8_t kPc = 15;

// The instructions move a virtual stack pointer and pop registers. It is kept as a register plus an
// offset, so that the result holds for any stack.
class Interpreter {
 public:
  std::optional<UnwindRule> Run(Bytes instructions) {
    constexpr uint8_t kFinish = 0xb0;
    in_ = ByteReader(instructions);
    while (!in_.empty()) {
      const auto op = in_.Read<uint8_t>();
      if (op == kFinish) break;
      Step(op);
    }
    if (!in_.ok()) return std::nullopt;
    // Only a signal frame has the pc itself.
    const uint8_t return_address = popped_[kPc] ? kPc : kLr;
    UnwindRule rule{.cfa = popped_[kSp].value_or(Top(false)),
                    .return_address = popped_[return_address].value_or(Formula::Sum(kLr, 0)),
                    .is_signal_frame = return_address == kPc};
    for (uint8_t number = 0; number < return_address; ++number) {
      if (popped_[number] && number != kSp) rule.Restore(number, *popped_[number]);
    }
    return rule;
  }

 private:
  Formula Top(bool is_address) const {
    return {Formula::Kind::kSum, is_address, base_, static_cast<int32_t>(offset_)};
  }

  void Pop(uint32_t mask) {
    // After the stack pointer has been loaded, places are no longer sums.
    if (mask == 0 || popped_[kSp]) return in_.Invalidate();
    for (; mask != 0; mask &= mask - 1, offset_ += 4) {
      popped_[static_cast<size_t>(std::countr_zero(mask))] = Top(true);
    }
  }

  void TakeStackPointerFrom(uint8_t number) {
    if (number == kSp || number == kPc || popped_[number]) return in_.Invalidate();
    base_ = number;
    offset_ = 0;
  }

  // How far an instruction that pops no core register moves the stack pointer.
  uint32_t DistanceOf(uint8_t op) {
    const auto count_in_next_byte = [&] { return (in_.Read<uint8_t>() & 15U) + 1; };
    const uint32_t count = (op & 7U) + 1;
    if (op < 0x40) return (op * 4U) + 4;
    if (op < 0x80) return -(((op & 0x3fU) * 4) + 4);
    if (op == 0xb2) return 0x204 + (static_cast<uint32_t>(in_.ReadUleb()) * 4);
    if (op == 0xb3) return (count_in_next_byte() * 8) + 4;  // Saved by FSTMFDX.
    if ((op & 0xf8) == 0xb8) return (count * 8) + 4;
    if (op == 0xc6 || op == 0xc8 || op == 0xc9) return count_in_next_byte() * 8;
    if (op == 0xc7) return static_cast<uint32_t>(std::popcount(in_.Read<uint8_t>())) * 4;
    if ((op & 0xf8) != 0xc0 && (op & 0xf8) != 0xd0) in_.Invalidate();
    return count * 8;
  }

  void Step(uint8_t op) {
    if ((op & 0xf0) == 0x80) return Pop((((op & 15U) << 8) | in_.Read<uint8_t>()) << 4);
    if ((op & 0xf0) == 0x90) return TakeStackPointerFrom(op & 15);
    if ((op & 0xf0) == 0xa0)
      return Pop((((2U << (op & 7)) - 1) << 4) | ((op & 8) != 0 ? 1U << kLr : 0));
    if (op == 0xb1) return Pop(in_.Read<uint8_t>() & 15U);
    offset_ += DistanceOf(op);
  }

  ByteReader in_{{}};
  uint8_t base_ = kSp;
  uint32_t offset_ = 0;
  std::array<std::optional<Formula>, 16> popped_;
};

}  // namespace

// A word of the index holds a signed distance of 31 bits from itself.
uint32_t ArmTable::TargetOf(size_t offset) const {
  const auto distance = static_cast<int32_t>(ReadField<uint32_t>(index_.bytes, offset) << 1) >> 1;
  return index_.address + static_cast<uint32_t>(offset) + static_cast<uint32_t>(distance);
}

std::optional<std::vector<std::byte>> ArmTable::InstructionsOf(size_t entry) const {
  const size_t offset = (entry * kEntrySize) + 4;
  auto word = ReadField<uint32_t>(index_.bytes, offset);
  if (word == kCannotUnwind) return std::nullopt;
  ByteReader in(Bytes{});
  if ((word & kCompact) == 0) {
    in = ByteReader(entries_.bytes);
    in.Skip(TargetOf(offset) - entries_.address);
    word = in.Read<uint32_t>();
  }
  int first_bytes = 3;
  uint32_t more_words = 0;
  if ((word & kCompact) == 0) {  // A personality routine, whose data starts in the same way.
    word = in.Read<uint32_t>();
    more_words = word >> 24;
  } else if (((word >> 24) & 15) != 0) {
    first_bytes = 2;
    more_words = (word >> 16) & 0xff;
  }
  std::vector<std::byte> instructions;
  const auto append = [&](uint32_t value, int bytes) {
    while (bytes-- > 0) instructions.push_back(static_cast<std::byte>(value >> (8 * bytes)));
  };
  append(word, first_bytes);
  while (more_words-- > 0) append(in.Read<uint32_t>(), 4);
  if (!in.ok()) return std::nullopt;
  return instructions;
}

std::optional<UnwindRule> ArmTable::RuleAt(uint64_t address) const {
  size_t after = 0;  // The first entry that starts past the address.
  for (size_t end = index_.bytes.size() / kEntrySize; after < end;) {
    const size_t middle = after + ((end - after) / 2);
    if ((TargetOf(middle * kEntrySize) & ~1U) <= address) {
      after = middle + 1;
    } else {
      end = middle;
    }
  }
  if (after == 0) return std::nullopt;
  const auto instructions = InstructionsOf(after - 1);
  return instructions ? Interpreter().Run(*instructions) : std::nullopt;
}

}  // namespace tracemill
