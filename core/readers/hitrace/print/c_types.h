// As much of C's types as event formats need.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tracemill::hitrace {

struct IntType {
  uint8_t size = 4;  // 1, 2, 4 or 8.
  bool is_signed = true;

  // Values are held in 64 bits, extended by their type's sign.
  uint64_t Wrap(uint64_t value) const {
    const int unused = 64 - (8 * size);
    value <<= unused;
    return is_signed ? static_cast<uint64_t>(static_cast<int64_t>(value) >> unused)
                     : value >> unused;
  }

  IntType Promoted() const { return size < 4 ? IntType() : *this; }
  bool operator==(const IntType&) const = default;
};

inline constexpr IntType kByte{.size = 1, .is_signed = false};

inline bool IsIntSize(uint64_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

// The type in which C adds or compares two values.
IntType CommonType(IntType a, IntType b);

// Such as "const unsigned long" or "u32", on a kernel whose long has this size.
std::optional<IntType> IntTypeNamed(std::string_view words, uint8_t long_size);

}  // namespace tracemill::hitrace
