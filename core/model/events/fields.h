// The "key=value" pairs of an event's body, or of a mark's arguments.
#pragma once

#include <string_view>

#include "base/scan.h"

namespace tracemill {

// The size of the key that `text` starts with, if "=" follows it; else 0.
inline size_t KeySize(std::string_view text) {
  const size_t size = scan::FindFirst(
      text, [](auto bytes) { return (bytes == '=') | (bytes == ' ') | (bytes == ','); });
  return size < text.size() && text[size] == '=' ? size : 0;
}

// Takes a key and its "=". Empty if `text` does not start with one.
inline std::string_view TakeKey(std::string_view& text) {
  const std::string_view key = text.substr(0, KeySize(text));
  if (!key.empty()) text.remove_prefix(key.size() + 1);
  return key;
}

// Takes all up to the next key: a value can hold the separator.
inline std::string_view TakeValue(std::string_view& text, char separator) {
  size_t end = scan::Find(text, separator);
  while (end < text.size() && KeySize(scan::TrimLeft(text.substr(end + 1))) == 0) {
    const std::string_view rest = scan::TrimLeft(text.substr(end + 1));
    end = text.size() - rest.size() + scan::Find(rest, separator);
  }
  const std::string_view value = text.substr(0, end);
  text = scan::TrimLeft(text.substr(std::min(end + 1, text.size())));
  return value;
}

}  // namespace tracemill
