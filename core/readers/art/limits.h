// What the reader holds in memory is bounded by these. Each is far above what ART can write.
#pragma once

#include <string_view>

#include "base/error.h"

namespace tracemill::art {

struct Limit {
  size_t value;
  std::string_view unit;
};

inline constexpr Limit kMaxDepth{1'000'000, "open calls on one thread"};
inline constexpr Limit kMaxThreads{200'000, "threads"};
inline constexpr Limit kMaxMethods{2'000'000, "methods"};
inline constexpr Limit kMaxLineSize{size_t{1} << 20, "bytes in a line of its tables"};
inline constexpr Limit kMaxTableSize{size_t{512} << 20, "bytes of names"};

Failure Exceeds(const Limit& limit);

inline Status Within(const Limit& limit, uint64_t amount) {
  return amount <= limit.value ? Ok() : Exceeds(limit);
}

}  // namespace tracemill::art
