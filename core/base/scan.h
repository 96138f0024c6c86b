// Splitting, comparing and copying short pieces of text, many bytes at a time. A line of ftrace has
// a dozen of them, so inline code beats calls to the C library: docs/hitrace.md has the figure.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "base/bytes.h"

namespace tracemill::scan {

using Block = signed char __attribute__((ext_vector_type(16)));

// Calls `visit(Piece{}, offset)` for pieces that cover `size` bytes. The last may overlap.
template <typename Widest, typename Visit>
[[gnu::always_inline]] inline void Cover(size_t size, Visit visit) {
  const auto ends = [&](auto piece) {
    visit(piece, 0);
    visit(piece, size - sizeof piece);
  };
  if (size >= sizeof(Widest)) {
    for (size_t at = 0; at + sizeof(Widest) < size; at += sizeof(Widest)) visit(Widest{}, at);
    visit(Widest{}, size - sizeof(Widest));
  } else if (size >= 8) {
    ends(uint64_t{});
  } else if (size >= 4) {
    ends(uint32_t{});
  } else if (size >= 2) {
    ends(uint16_t{});
  } else if (size == 1) {
    visit(uint8_t{}, 0);
  }
}

// Returns the end of the copy.
[[gnu::always_inline]] inline char* Copy(char* to, std::string_view text) {
  Cover<Block>(text.size(), [to, from = text.data()](auto piece, size_t at) {
    std::memcpy(to + at, from + at, sizeof piece);
  });
  return to + text.size();
}

[[gnu::always_inline]] inline bool StartsWith(std::string_view text, std::string_view prefix) {
  if (text.size() < prefix.size()) return false;
  uint64_t difference = 0;
  Cover<uint64_t>(prefix.size(), [&]<typename Piece>(Piece, size_t at) {
    difference |= LoadUnchecked<Piece>(text.data() + at) ^ LoadUnchecked<Piece>(prefix.data() + at);
  });
  return difference == 0;
}

[[gnu::always_inline]] inline bool Equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && StartsWith(a, b);
}

// A bit for each byte of a comparison's result.
inline uint16_t BitsOf(auto results) {
  using Flags = bool __attribute__((ext_vector_type(16)));
  return std::bit_cast<uint16_t>(__builtin_convertvector(results, Flags));
}

// The index of the first byte that passes `test`, or the size. `test` takes a Block or one byte.
template <typename Test>
size_t FindFirst(std::string_view text, Test test) {
  const auto hits_at = [&](size_t at) { return BitsOf(test(LoadUnchecked<Block>(&text[at]))); };
  // Tests the first piece and the last as one block.
  const auto find_in_ends = [&]<typename Piece>(Piece) {
    using Pieces [[gnu::vector_size(sizeof(Block))]] = Piece;
    const size_t last = text.size() - sizeof(Piece);
    Pieces pieces = Pieces{} + LoadUnchecked<Piece>(&text[last]);
    pieces[0] = LoadUnchecked<Piece>(text.data());
    const size_t hit = std::countr_zero(BitsOf(test(std::bit_cast<Block>(pieces))));
    return hit < sizeof(Piece) ? hit : std::min(last + hit - sizeof(Piece), text.size());
  };
  if (text.size() < sizeof(Block)) {
    if (text.size() >= sizeof(uint64_t)) return find_in_ends(uint64_t{});
    if (text.size() >= sizeof(uint32_t)) return find_in_ends(uint32_t{});
    size_t at = 0;
    while (at < text.size() && !test(static_cast<signed char>(text[at]))) ++at;
    return at;
  }
  const size_t last = text.size() - sizeof(Block);
  for (size_t at = 0; at < last; at += sizeof(Block)) {
    if (const uint16_t hits = hits_at(at); hits != 0) return at + std::countr_zero(hits);
  }
  return last + std::countr_zero(hits_at(last));  // It may overlap the block before.
}

inline size_t Find(std::string_view text, char wanted) {
  return FindFirst(text,
                   [wanted](auto bytes) { return bytes == static_cast<signed char>(wanted); });
}

// The first control character or byte beyond ASCII, which is negative.
inline size_t FindUnusual(std::string_view text) {
  return FindFirst(text, [](auto bytes) { return (bytes < ' ') | (bytes == '\x7f'); });
}

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }

inline std::string_view TrimLeft(std::string_view text) {
  while (!text.empty() && text.front() == ' ') text.remove_prefix(1);
  return text;
}

inline std::string_view TrimRight(std::string_view text) {
  while (!text.empty() && text.back() == ' ') text.remove_suffix(1);
  return text;
}

[[gnu::always_inline]] inline bool Skip(std::string_view& text, std::string_view prefix) {
  if (!StartsWith(text, prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes what precedes the first `separator`, or all, and the separator with it.
inline std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, Find(text, separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Takes the first line, and returns it without the white space at its end.
inline std::string_view TakeLine(std::string_view& text) {
  return absl::StripTrailingAsciiWhitespace(TakeUntil(text, '\n'));
}

// Takes the first word and the white space around it, and returns the word.
inline std::string_view TakeWord(std::string_view& line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = absl::StripLeadingAsciiWhitespace(line.substr(word.size()));
  return word;
}

// Takes 1 to 19 digits, which cannot overflow.
inline std::optional<uint64_t> TakeDigits(std::string_view& text) {
  constexpr size_t kMaxDigits = 19;
  uint64_t value = 0;
  size_t count = 0;
  for (; count < text.size() && IsDigit(text[count]); ++count) {
    value = (value * 10) + static_cast<uint64_t>(text[count] - '0');
  }
  if (count == 0 || count > kMaxDigits) return std::nullopt;
  text.remove_prefix(count);
  return value;
}

inline std::optional<int64_t> TakeInteger(std::string_view& text) {
  std::string_view rest = text;
  const bool is_negative = Skip(rest, "-");
  const std::optional<uint64_t> size = TakeDigits(rest);
  if (!size || *size > uint64_t{INT64_MAX} + (is_negative ? 1 : 0)) return std::nullopt;
  text = rest;
  return static_cast<int64_t>(is_negative ? 0 - *size : *size);
}

// All of `text` as a signed decimal.
inline std::optional<int64_t> ToInteger(std::string_view text) {
  const std::optional<int64_t> value = TakeInteger(text);
  return text.empty() ? value : std::nullopt;
}

}  // namespace tracemill::scan
