#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "base/types.h"

namespace tracemill {

// Encodes protobuf fields in place, with the messages within them. As in proto3, a number that is 0
// and a text that is empty are left out.
class ProtoBuilder {
 public:
  [[gnu::always_inline]] void Number(uint32_t field, uint64_t value) {
    if (value != 0) Pair(field << 3, value);
  }

  // For a field whose bytes come from elsewhere.
  [[gnu::always_inline]] void Head(uint32_t field, size_t length) {
    Pair(field << 3 | kHasLength, length);
  }

  void Text(uint32_t field, std::string_view text) {
    if (text.empty()) return;
    Head(field, text.size());
    std::byte* at = Room(text.size());
    for (const std::byte byte : AsBytes(text)) *at++ = byte;
    size_ += text.size();
  }

  // Begins a message within the open one. Give End what this returns.
  [[gnu::always_inline]] size_t Begin(uint32_t field) {
    Head(field, 0);  // Most lengths take one byte.
    return size_;
  }

  [[gnu::always_inline]] void End(size_t start) {
    const size_t length = size_ - start;
    buffer_[start - 1] = static_cast<std::byte>(length);
    if (length >= kMore) Widen(start, length);
  }

  size_t size() const { return size_; }

  // Leaves it empty. No message is open.
  std::vector<std::byte> Take() {
    const Bytes bytes = Bytes(buffer_).first(std::exchange(size_, 0));
    return {bytes.begin(), bytes.end()};
  }

 private:
  static constexpr uint32_t kHasLength = 2;
  static constexpr uint32_t kMore = 0x80;
  static constexpr size_t kMaxVarintSize = 10;

  [[gnu::always_inline]] static std::byte* PutVarint(std::byte* at, uint64_t value) {
    for (; value >= kMore; value >>= 7) *at++ = static_cast<std::byte>(value | kMore);
    *at = static_cast<std::byte>(value);
    return at + 1;
  }

  [[gnu::always_inline]] std::byte* Room(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]]
      buffer_.resize(2 * size_ + size);
    return buffer_.data() + size_;
  }

  [[gnu::always_inline]] void Pair(uint32_t tag, uint64_t value) {
    std::byte* const at = Room(2 * kMaxVarintSize);
    size_ += static_cast<size_t>(PutVarint(PutVarint(at, tag), value) - at);
  }

  void Widen(size_t start, size_t length) {
    size_t extra = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7) ++extra;
    Room(extra);
    std::memmove(&buffer_[start + extra], &buffer_[start], length);
    PutVarint(&buffer_[start - 1], length);
    size_ += extra;
  }

  std::vector<std::byte> buffer_;
  size_t size_ = 0;
};

}  // namespace tracemill
