#pragma once

#include <string_view>

#include "absl/strings/ascii.h"

namespace tracemill {

// Removes the first line from `text`, and returns it without trailing white space.
inline std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return absl::StripTrailingAsciiWhitespace(line);
}

// Removes the first word and the blanks around it from `line`, and returns the word.
inline std::string_view TakeWord(std::string_view& line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = absl::StripLeadingAsciiWhitespace(line.substr(word.size()));
  return word;
}

}  // namespace tracemill
