#pragma once

#include <cstdint>
#include <string_view>

namespace tracemill {

// One level of an inline chain. Its text stays in place as long as the image lasts.
struct SourceLine {
  std::string_view function;  // Mangled where the debug info has that name. May be empty.
  std::string_view file;
  uint32_t line = 0;        // 0 if unknown.
  uint32_t start_line = 0;  // Of the function.

  bool operator==(const SourceLine&) const = default;
};

}  // namespace tracemill
