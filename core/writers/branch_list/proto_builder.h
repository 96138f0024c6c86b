#pragma once

#include <cstring>
#include <utility>
#include <vector>

#include "base/put_varint.h"
#include "base/scan.h"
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
    Append(AsBytes(text));
  }

  // Fields that are encoded already.
  void Append(Bytes bytes) {
    scan::Copy(reinterpret_cast<char*>(Room(bytes.size())), AsText(bytes));
    size_ += bytes.size();
  }

  // Begins a message within the open one. Give End what this returns.
  [[gnu::always_inline]] size_t Begin(uint32_t field) {
    Head(field, 0);  // Most lengths take one byte.
    return size_;
  }

  [[gnu::always_inline]] void End(size_t start) {
    const size_t length = size_ - start;
    buffer_[start - 1] = static_cast<uint8_t>(length);
    if (length >= kMore) Widen(start, length);
  }

  size_t size() const { return size_; }

  // Leaves it empty. No message is open. The bytes last until the next change.
  Bytes Take() { return std::as_bytes(std::span(buffer_).first(std::exchange(size_, 0))); }

 private:
  static constexpr uint32_t kHasLength = 2;
  static constexpr uint32_t kMore = 0x80;

  [[gnu::always_inline]] uint8_t* Room(size_t size) {
    if (buffer_.size() - size_ < size) [[unlikely]]
      buffer_.resize(2 * size_ + size);
    return buffer_.data() + size_;
  }

  [[gnu::always_inline]] void Pair(uint32_t tag, uint64_t value) {
    uint8_t* const at = Room(2 * kMaxVarintSize);
    size_ += static_cast<size_t>(PutVarint(value, PutVarint(tag, at)) - at);
  }

  void Widen(size_t start, size_t length) {
    size_t extra = 0;
    for (size_t rest = length >> 7; rest > 0; rest >>= 7) ++extra;
    Room(extra);
    std::memmove(&buffer_[start + extra], &buffer_[start], length);
    PutVarint(length, &buffer_[start - 1]);
    size_ += extra;
  }

  std::vector<uint8_t> buffer_;
  size_t size_ = 0;
};

}  // namespace tracemill
