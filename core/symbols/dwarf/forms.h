// How DWARF stores values.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/byte_reader.h"

namespace tracemill::dwarf {

// What the sizes of values turn on.
struct Encoding {
  uint16_t version = 0;
  uint8_t address_size = 0;
  uint8_t offset_size = 4;

  bool operator==(const Encoding&) const = default;
};

struct Value {
  uint16_t form = 0;
  uint64_t number = 0;    // A constant, address, offset or index, as the form says.
  std::string_view text;  // If it stands in place.
};

// Of up to 8 bytes. Of a longer one, the low bytes.
inline uint64_t ReadNumber(ByteReader& in, size_t size) {
  if (size == 1) return in.Read<uint8_t>();
  if (size == 4) return in.Read<uint32_t>();
  uint64_t number = 0;
  const Bytes bytes = in.Take(size);
  if (!bytes.empty()) std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
  return number;
}

// The length that starts a unit or a line program. It sets the size of offsets.
uint64_t ReadLength(ByteReader& in, Encoding& encoding);

// Nothing if it differs from value to value, or the form is unknown.
std::optional<uint8_t> FixedSizeOf(uint64_t form, Encoding encoding);

// An unknown form invalidates the reader.
Value ReadValue(ByteReader& in, uint64_t form, Encoding encoding);

}  // namespace tracemill::dwarf
