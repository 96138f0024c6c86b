#include "base/share.h"

#include <algorithm>

#include "absl/strings/str_format.h"

namespace tracemill {

std::string Percent(double fraction, int decimals) {
  return absl::StrFormat("%.*f%%", decimals, 100 * fraction);
}

std::string Share(uint64_t part, uint64_t whole) {
  const double fraction = static_cast<double>(part) / static_cast<double>(whole);
  if (part == 0 || part == whole) return Percent(fraction, 0);
  return fraction < 0.0005 ? "under 0.1%" : Percent(std::min(fraction, 0.999), 1);
}

}  // namespace tracemill
