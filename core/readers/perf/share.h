#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"

namespace tracemill::perf {

// A percentage for people. It is "0%" or "100%" only if that is exact. `whole` is not 0.
inline std::string Share(uint64_t part, uint64_t whole) {
  if (part == 0 || part == whole) return part == 0 ? "0%" : "100%";
  const uint64_t tenths = std::min<uint64_t>((part * 1000 + whole / 2) / whole, 999);
  return tenths == 0 ? "under 0.1%" : absl::StrCat(tenths / 10, ".", tenths % 10, "%");
}

}  // namespace tracemill::perf
