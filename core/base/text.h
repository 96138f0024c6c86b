// Making names from a recording safe to pass on.
#pragma once

#include <string>
#include <string_view>

namespace tracemill {

bool IsValidUtf8(std::string_view text);

// Without the bytes that are not UTF-8, such as a character that the kernel cut in two.
std::string ValidUtf8(std::string_view text);

// Valid UTF-8 with a blank for each control character: it can neither start a line of its own nor
// act on a terminal.
std::string Printable(std::string_view text);

// At most `max_size` bytes of valid UTF-8, cut between characters.
std::string_view CutUtf8(std::string_view text, size_t max_size);

// What follows the last slash.
std::string_view BaseName(std::string_view path);

}  // namespace tracemill
