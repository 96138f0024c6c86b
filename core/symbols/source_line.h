#pragma once

#include <cstdint>
#include <string>

namespace tracemill {

// One level of an inline chain.
struct SourceLine {
  std::string function;  // Mangled where the debug info has that name. May be empty.
  std::string file;
  uint32_t line = 0;        // 0 if unknown.
  uint32_t start_line = 0;  // Of the function.

  bool operator==(const SourceLine&) const = default;
};

}  // namespace tracemill
