#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "base/source.h"

namespace tracemill {

// Walks forward through a range of a source, a window at a time. The bytes that it returns stay
// valid until the next Peek or Take.
class SourceCursor {
 public:
  static constexpr uint64_t kToEnd = std::numeric_limits<uint64_t>::max();
  static constexpr size_t kDefaultWindow = size_t{1} << 20;

  explicit SourceCursor(Source& source, FileOffset begin = {}, uint64_t length = kToEnd,
                        size_t window_size = kDefaultWindow)
      : source_(&source),
        next_(begin),
        unread_(source.Available(begin, length)),
        window_size_(window_size) {}
  SourceCursor(SourceCursor&&) = default;
  SourceCursor& operator=(SourceCursor&&) = default;

  FileOffset offset() const { return next_ - buffered_.size(); }
  uint64_t remaining() const { return unread_ + buffered_.size(); }
  bool empty() const { return remaining() == 0; }

  // All that is buffered, which is less than `at_least` only at the end of the range. The window
  // grows to fit, so bound a size that comes from the file.
  Bytes Peek(size_t at_least = 1) {
    if (buffered_.size() < at_least) [[unlikely]]
      Refill(at_least);
    return buffered_;
  }

  // The next `size` bytes; fewer only at the end of the range.
  Bytes Take(size_t size) {
    Peek(size);
    const Bytes taken = buffered_.first(std::min(size, buffered_.size()));
    buffered_ = buffered_.subspan(taken.size());
    return taken;
  }

  // Reads nothing, and stops at the end of the range.
  void Skip(uint64_t size) {
    if (size <= buffered_.size()) [[likely]] {
      buffered_ = buffered_.subspan(static_cast<size_t>(size));
      return;
    }
    const uint64_t beyond = std::min(size - buffered_.size(), unread_);
    buffered_ = {};
    next_ = next_ + beyond;
    unread_ -= beyond;
  }

 private:
  void Refill(size_t at_least);

  Source* source_;
  FileOffset next_;  // Of the first byte that is not buffered.
  uint64_t unread_;
  size_t window_size_;
  std::vector<std::byte> window_;
  Bytes buffered_;
};

}  // namespace tracemill
