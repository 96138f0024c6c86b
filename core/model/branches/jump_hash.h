#pragma once

#include <utility>

#include "model/branches/branch_stream.h"

namespace tracemill {

// For the tables that take a look-up for each LBR entry. Abseil's own hash costs wasm a 64-bit
// multiplication for every four bytes.
struct JumpHash {
  size_t operator()(std::pair<ElfAddress, ElfAddress> ends) const {
    constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
    const uint64_t first = Raw(ends.first) * kGoldenRatio;
    return static_cast<size_t>((first ^ first >> 32 ^ Raw(ends.second)) * kGoldenRatio >> 32);
  }
  size_t operator()(const LbrEntry& entry) const {
    const auto with_file = [](const LbrPlace& place) {
      return place.address + (uint64_t{Raw(place.file)} << 32);
    };
    return (*this)(std::pair(with_file(entry.from), with_file(entry.to)));
  }
};

}  // namespace tracemill
