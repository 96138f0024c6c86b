#pragma once

#include <concepts>
#include <cstring>
#include <string_view>

#include "base/types.h"

namespace tracemill {

// Reads little-endian fields. After an overrun every read yields zero: check ok() once per record.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool empty() const { return rest_.empty(); }
  size_t remaining() const { return rest_.size(); }
  Bytes rest() const { return rest_; }

  // Also empties the reader, so that a loop on empty() ends.
  void Invalidate() {
    ok_ = false;
    rest_ = {};
  }

  // Divides rather than multiplies: `count` comes from the file, and size_t is 32 bits in wasm.
  Bytes Take(uint64_t count, size_t stride = 1) {
    if (count > rest_.size() / stride) [[unlikely]] {
      Invalidate();
      return {};
    }
    const Bytes taken = rest_.first(static_cast<size_t>(count) * stride);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  void Skip(uint64_t count, size_t stride = 1) { Take(count, stride); }
  std::string_view TakeText(uint64_t size) { return AsText(Take(size)); }

  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  T Read() {
    T value{};
    if (const Bytes raw = Take(sizeof value); !raw.empty()) {
      std::memcpy(&value, raw.data(), sizeof value);
    }
    return value;
  }

  // Text up to the next NUL, which is consumed, or else up to the end.
  std::string_view ReadCString() {
    const std::string_view text =
        TakeText(AsText(rest_).substr(0, AsText(rest_).find('\0')).size());
    if (!empty()) Skip(1);
    return text;
  }

  uint64_t ReadUleb() {
    unsigned bits = 0;
    return ReadLeb(bits);
  }

  // DWARF's signed form, not protobuf's zigzag.
  int64_t ReadSleb() {
    unsigned bits = 0;
    const uint64_t value = ReadLeb(bits);
    const unsigned unused = bits < 64 ? 64 - bits : 0;
    return static_cast<int64_t>(value << unused) >> unused;
  }

 private:
  uint64_t ReadLeb(unsigned& bits) {
    uint64_t value = 0;
    while (bits < 64) {
      const auto byte = Read<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << bits;
      bits += 7;
      if (byte < 0x80) return value;
    }
    Invalidate();
    return 0;
  }

  Bytes rest_;
  bool ok_ = true;
};

// The field at `offset`, or zero if it does not lie within `bytes`.
template <typename T>
T ReadField(Bytes bytes, uint64_t offset) {
  ByteReader in(bytes);
  in.Skip(offset);
  return in.Read<T>();
}

}  // namespace tracemill
