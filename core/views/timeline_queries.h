// What the page asks of a timeline. Times here are nanoseconds since its first slice.
#pragma once

#include <optional>
#include <vector>

#include "views/box.h"
#include "views/search.h"
#include "views/timeline.h"

namespace tracemill {

// Appends what is on screen of one track, at a cost that follows pixels and not slices. Returns
// whether a cluster was among it that is wide enough to look into.
bool FindTimelineBoxes(const Timeline& timeline, size_t track, const Span& span, RowRange rows,
                       Labels& labels, Search& search, std::vector<Box>& boxes);

// For each of `count` equal parts of the timeline, how many slices of these tracks are open on
// average.
std::vector<float> MeasureActivity(const Timeline& timeline, std::span<const uint32_t> tracks,
                                   size_t count);

struct SlicePlace {
  double begin = 0;
  uint32_t track = 0;
  uint32_t row = 0;
  double end = 0;

  auto operator<=>(const SlicePlace&) const = default;
};

// The first slice of these tracks after `from`, or the last before it, that matches.
std::optional<SlicePlace> FindNextSlice(const Timeline& timeline, std::span<const uint32_t> tracks,
                                        const SlicePlace& from, bool backward, Search& search);

}  // namespace tracemill
