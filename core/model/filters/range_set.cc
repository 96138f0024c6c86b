#include "model/filters/range_set.h"

#include <iterator>

namespace tracemill {

RangeSet::RangeSet(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  for (const Range& range : ranges) {
    if (range.begin >= range.end) continue;
    if (!bounds_.empty() && range.begin <= bounds_.back()) {
      bounds_.back() = std::max(bounds_.back(), range.end);
    } else {
      bounds_.insert(bounds_.end(), {range.begin, range.end});
    }
  }
  if (!bounds_.empty() && bounds_.back() == kNoEnd) bounds_.pop_back();
}

RangeSet RangeSet::Intersection(const RangeSet& other) const {
  std::vector<uint64_t> candidates;
  std::ranges::set_union(bounds_, other.bounds_, std::back_inserter(candidates));
  RangeSet both;
  for (const uint64_t bound : candidates) {
    const bool was_inside = both.bounds_.size() % 2 == 1;
    if ((Contains(bound) && other.Contains(bound)) != was_inside) both.bounds_.push_back(bound);
  }
  return both;
}

}  // namespace tracemill
