#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tracemill {

// A set of numbers, such as tids or times. It starts empty.
class RangeSet {
 public:
  static constexpr uint64_t kNoEnd = ~uint64_t{0};

  struct Range {
    uint64_t begin = 0;
    uint64_t end = kNoEnd;  // Not included.
  };

  RangeSet() = default;
  explicit RangeSet(std::vector<Range> ranges);  // In any order; they may overlap.
  static RangeSet All() { return RangeSet({Range{}}); }

  bool empty() const { return bounds_.empty(); }
  bool is_all() const { return bounds_.size() == 1 && bounds_[0] == 0; }

  bool Contains(uint64_t number) const {
    return (std::ranges::upper_bound(bounds_, number) - bounds_.begin()) % 2 == 1;
  }

  RangeSet Intersection(const RangeSet& other) const;

  // Rising: a begin, an end, a begin and so on. A range with no end has only its begin.
  std::span<const uint64_t> bounds() const { return bounds_; }

 private:
  std::vector<uint64_t> bounds_;
};

}  // namespace tracemill
