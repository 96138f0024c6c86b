#include "readers/hitrace/print/line_buffer.h"

#include <array>

#include "absl/strings/ascii.h"
#include "readers/hitrace/print/program.h"

namespace tracemill::hitrace {
namespace {

// A width from a record can be anything. A negative one aligns to the left.
LineBuffer::Column Bounded(LineBuffer::Column column) {
  if (column.width < 0) column.style |= kLeftAligned;
  column.width = std::min(std::abs(column.width), Program::kMaxWidth);
  return column;
}

std::string_view SignOf(bool is_negative, uint32_t style) {
  if (is_negative) return "-";
  if ((style & kWithPlus) != 0) return "+";
  return (style & kWithBlank) != 0 ? " " : "";
}

}  // namespace

void LineBuffer::AddInteger(uint64_t value, bool is_signed, int base, Column column) {
  column = Bounded(column);
  const bool is_negative = is_signed && static_cast<int64_t>(value) < 0;
  const bool is_upper = (column.style & kUpperCase) != 0;
  std::array<char, 24> digits;
  char* const end = std::to_chars(digits.data(), digits.data() + digits.size(),
                                  is_negative ? 0 - value : value, base)
                        .ptr;
  if (is_upper) std::transform(digits.data(), end, digits.data(), absl::ascii_toupper);

  std::string_view prefix = is_signed ? SignOf(is_negative, column.style) : "";
  if ((column.style & kWithBase) != 0) {
    if (base == 16) prefix = is_upper ? "0X" : "0x";  // The kernel writes it before a zero too.
    if (base == 8 && value != 0) prefix = "0";
  }
  const int64_t digit_count = end - digits.data();
  const int64_t zeros =
      std::max<int64_t>(std::min(column.precision, Program::kMaxWidth) - digit_count, 0);
  const int64_t padding = column.width - zeros - digit_count - std::ssize(prefix);
  const uint32_t alignment = column.style & (kLeftAligned | kZeroPadded);
  if (alignment == 0) Repeat(' ', padding);
  Add(prefix);
  if (alignment == kZeroPadded) Repeat('0', padding);
  Repeat('0', zeros);
  Add({digits.data(), end});
  if ((alignment & kLeftAligned) != 0) Repeat(' ', padding);
}

void LineBuffer::FitSince(size_t start, Column column) {
  column = Bounded(column);
  char* const text = begin_ + start;
  if (column.precision >= 0 && next_ - text > column.precision) next_ = text + column.precision;
  char* const text_end = next_;
  Repeat(' ', column.width - (text_end - text));
  if ((column.style & kLeftAligned) == 0) std::rotate(text, text_end, next_);
}

}  // namespace tracemill::hitrace
