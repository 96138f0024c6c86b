#pragma once

#include <vector>

#include "base/types.h"

namespace tracemill {

// Encodes a protobuf message in place, with the messages within it. As in proto3, a number that is
// 0 and a text that is empty are left out.
class ProtoBuilder {
 public:
  void Number(uint32_t field, uint64_t value) {
    if (value == 0) return;
    Varint(field << 3);
    Varint(value);
  }

  void Text(uint32_t field, std::string_view text) {
    if (text.empty()) return;
    Varint(field << 3 | kHasLength);
    Varint(text.size());
    for (const std::byte byte : AsBytes(text)) bytes_.push_back(byte);
  }

  // Begins a message within the open one. Give End what this returns.
  size_t Begin(uint32_t field) {
    Varint(field << 3 | kHasLength);
    bytes_.emplace_back();  // Most lengths take one byte.
    return bytes_.size();
  }

  void End(size_t start) {
    const size_t length = bytes_.size() - start;
    bytes_[start - 1] = static_cast<std::byte>(length);
    if (length >= kMore) Widen(start, length);
  }

  Bytes bytes() const { return bytes_; }
  void Reserve(size_t size) { bytes_.reserve(size); }
  void Clear() { bytes_.clear(); }

 private:
  static constexpr uint32_t kHasLength = 2;
  static constexpr uint32_t kMore = 0x80;

  void Varint(uint64_t value) {
    for (; value >= kMore; value >>= 7) bytes_.push_back(static_cast<std::byte>(value | kMore));
    bytes_.push_back(static_cast<std::byte>(value));
  }

  void Widen(size_t start, size_t length) {
    size_t extra = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7) ++extra;
    bytes_.insert(bytes_.begin() + static_cast<ptrdiff_t>(start), extra, {});
    for (size_t index = 0; index <= extra; ++index, length >>= 7) {
      bytes_[start - 1 + index] = static_cast<std::byte>(index < extra ? length | kMore : length);
    }
  }

  std::vector<std::byte> bytes_;
};

}  // namespace tracemill
