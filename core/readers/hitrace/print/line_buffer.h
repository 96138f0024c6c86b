#pragma once

#include <algorithm>
#include <charconv>
#include <span>
#include <string_view>

#include "base/scan.h"
#include "readers/hitrace/print/c_types.h"

namespace tracemill::hitrace {

// Prints into fixed room. What does not fit is left out.
class LineBuffer {
 public:
  explicit LineBuffer(std::span<char> room)
      : begin_(room.data()), next_(begin_), end_(begin_ + room.size()) {}

  size_t size() const { return static_cast<size_t>(next_ - begin_); }
  size_t room() const { return static_cast<size_t>(end_ - next_); }

  void Add(std::string_view text) {
    next_ = scan::Copy(next_, {text.data(), std::min(text.size(), room())});
  }
  void Add(char c) {
    if (next_ != end_) *next_++ = c;
  }
  void Repeat(char c, int64_t count) {
    for (; count > 0; --count) Add(c);
  }

  void AddDecimal(uint64_t value, bool is_signed = false) {
    if (is_signed && static_cast<int64_t>(value) < 0) {
      Add('-');
      value = 0 - value;
    }
    next_ = (value <= UINT32_MAX ? std::to_chars(next_, end_, static_cast<uint32_t>(value))
                                 : std::to_chars(next_, end_, value))
                .ptr;
  }
  void AddHex(uint64_t value) { next_ = std::to_chars(next_, end_, value, 16).ptr; }

  // As printf does. `style` is of Style's bits, and a negative precision is none.
  struct Column {
    int64_t width = 0;
    int64_t precision = -1;
    uint32_t style = 0;
  };
  void AddInteger(uint64_t value, bool is_signed, int base, Column column);
  void FitSince(size_t start, Column column);

 private:
  char* begin_;
  char* next_;
  char* end_;
};

}  // namespace tracemill::hitrace
