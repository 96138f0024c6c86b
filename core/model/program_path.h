#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace tracemill {

// Whether a file of code is likely to be a main program, and not a library or a runtime's own.
inline bool LooksLikeAProgram(std::string_view path) {
  constexpr std::string_view kOtherPlaces[] = {"//", "/dev/", "/memfd:"};
  constexpr std::string_view kOtherKinds[] = {".so",   ".ko",  ".art", ".oat", ".odex",
                                              ".vdex", ".dex", ".jar", ".apk", ".hap"};
  return path.starts_with('/') && !BaseName(path).contains(".so.") &&
         std::ranges::none_of(kOtherPlaces, [&](auto place) { return path.starts_with(place); }) &&
         std::ranges::none_of(kOtherKinds, [&](auto kind) { return path.ends_with(kind); });
}

}  // namespace tracemill
