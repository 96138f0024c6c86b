#include "base/text.h"

#include <utf8/unchecked.h>

#include <algorithm>

#include "base/byte_reader.h"

namespace tracemill {
namespace {

bool IsAscii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

size_t AsciiPrefixSize(std::string_view text) {
  constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;
  size_t size = 0;
  for (ByteReader in(AsBytes(text)); in.remaining() >= 16; size += 16) {
    const auto first = in.Read<uint64_t>();
    if (((first | in.Read<uint64_t>()) & kHighBits) != 0) break;
  }
  while (size < text.size() && IsAscii(text[size])) ++size;
  return size;
}

// Nearly all text is ASCII, so the library sees only what lies between runs of that.
size_t ValidPrefixSize(std::string_view text) {
  auto at = text.begin();
  while (true) {
    at += AsciiPrefixSize({at, text.end()});
    const auto run_end = std::find_if(at, text.end(), IsAscii);
    at = utf8::find_invalid(at, run_end);
    if (at != run_end || at == text.end()) return static_cast<size_t>(at - text.begin());
  }
}

// C0 and C1, the line and paragraph separators, and the marks that reorder what follows them.
bool IsControl(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

bool IsValidUtf8(std::string_view text) { return ValidPrefixSize(text) == text.size(); }

std::string ValidUtf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) {
    const size_t size = ValidPrefixSize(text);
    valid += text.substr(0, size);
    text.remove_prefix(size);
    // Character by character from here to the next ASCII, so that a long bad run is read once.
    while (!text.empty() && !IsAscii(text.front())) {
      const size_t good = ValidPrefixSize(text.substr(0, 4));
      valid += text.substr(0, good);
      text.remove_prefix(std::max<size_t>(good, 1));
    }
  }
  return valid;
}

std::string Printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; })) {
    return std::string(text);
  }
  const std::string valid = ValidUtf8(text);
  std::string printable;
  for (auto at = valid.begin(); at != valid.end();) {
    const char32_t code = utf8::unchecked::next(at);
    utf8::unchecked::append(IsControl(code) ? U' ' : code, std::back_inserter(printable));
  }
  return printable;
}

std::string_view CutUtf8(std::string_view text, size_t max_size) {
  if (text.size() <= max_size) return text;
  const auto continues = [](char byte) { return (static_cast<unsigned char>(byte) >> 6) == 2; };
  while (max_size > 0 && continues(text[max_size])) --max_size;
  return text.substr(0, max_size);
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace tracemill
