#pragma once

#include <optional>

#include "base/bytes.h"
#include "symbols/unwind/rule.h"
#include "symbols/unwinder.h"

namespace tracemill {

// All that is known of a thread in one of its frames: some registers, and the copy of its stack.
struct FrameState {
  Registers registers;
  Bytes stack;
  uint64_t stack_start = 0;
  uint8_t word_size = 8;
  bool has_left_stack = false;  // A load went past the end of the copy.

  uint64_t Wrap(uint64_t value) const { return word_size == 8 ? value : value & 0xffff'ffff; }

  std::optional<uint64_t> Get(uint64_t number) const {
    if (number >= Registers::kCount || ((registers.known >> number) & 1) == 0) return std::nullopt;
    return registers.values[static_cast<size_t>(number)];
  }

  void Set(uint8_t number, std::optional<uint64_t> value) {
    registers.known = (registers.known & ~(1U << number)) | (value ? 1U << number : 0);
    registers.values[number] = value.value_or(0);
  }

  std::optional<uint64_t> Load(uint64_t address) {
    const uint64_t distance = address - stack_start;
    if (distance > stack.size() || stack.size() - distance < word_size) [[unlikely]] {
      has_left_stack = has_left_stack || address >= stack_start;
      return std::nullopt;
    }
    const std::byte* const at = &stack[static_cast<size_t>(distance)];
    return word_size == 8 ? LoadUnchecked<uint64_t>(at) : LoadUnchecked<uint32_t>(at);
  }
};

}  // namespace tracemill
