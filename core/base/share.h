#pragma once

#include <cstdint>
#include <string>

namespace tracemill {

// For a column: `fraction` as a percentage, rounded to `decimals` places.
std::string Percent(double fraction, int decimals);

// For a sentence: it is "0%" or "100%" only if that is exact. `whole` is not 0.
std::string Share(uint64_t part, uint64_t whole);

}  // namespace tracemill
