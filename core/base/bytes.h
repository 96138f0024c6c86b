// Small steps over bytes, for where a ByteReader does not fit.
#pragma once

#include <cstring>

#include "base/types.h"

namespace tracemill {

// Empty if `offset` lies past the end.
inline Bytes BytesFrom(Bytes bytes, uint64_t offset) {
  return offset < bytes.size() ? bytes.subspan(static_cast<size_t>(offset)) : Bytes();
}

// At any alignment. It is for hot loops that have checked their bounds once for many loads.
template <typename T>
T LoadUnchecked(const void* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

}  // namespace tracemill
