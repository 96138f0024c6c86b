#pragma once

#include <cstddef>
#include <cstdint>

namespace tracemill {

// For a table that takes a look-up for each few bytes of input. In wasm, Abseil's own hash costs a
// 64-bit multiplication for every four bytes of the key.
inline size_t HashWords(uint64_t first, uint64_t second) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  first *= kGoldenRatio;
  return static_cast<size_t>((first ^ first >> 32 ^ second) * kGoldenRatio >> 32);
}

}  // namespace tracemill
