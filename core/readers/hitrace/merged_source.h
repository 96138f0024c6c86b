#pragma once

#include <algorithm>
#include <memory>

#include "base/cached_source.h"

namespace tracemill::hitrace {

// For a merge, which reads small pieces at several places of a file in turn.
inline CachedSource SourceForPlaces(std::shared_ptr<Source> source, size_t places) {
  constexpr size_t kBlockSize = size_t{256} << 10;
  constexpr size_t kMaxBlocks = 64;
  return CachedSource(std::move(source), kBlockSize, std::min(kMaxBlocks, 4 + (2 * places)));
}

}  // namespace tracemill::hitrace
