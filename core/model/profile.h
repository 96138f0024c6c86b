#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "model/ids.h"

namespace tracemill {

// One column of a profile, such as "wall" in "nanoseconds".
struct Measure {
  std::string name;
  std::string unit;
  std::vector<int64_t> self;  // By stack. Stacks past the end have 0.

  int64_t Of(StackId stack) const { return Raw(stack) < self.size() ? self[Raw(stack)] : 0; }

  // Wraps, since a damaged file can hold any weight.
  void Add(StackId stack, uint64_t amount) {
    if (Raw(stack) >= self.size()) self.resize(Raw(stack) + 1);
    self[Raw(stack)] = static_cast<int64_t>(static_cast<uint64_t>(self[Raw(stack)]) + amount);
  }
};

// Weighted stacks: what samples and slices add up to, and what a pprof file holds.
struct Profile {
  std::vector<Measure> measures;
  size_t default_measure = 0;

  // The index of the measure, which is added if it is new.
  size_t MeasureNamed(std::string_view name, std::string_view unit) {
    for (size_t index = 0; index < measures.size(); ++index) {
      if (measures[index].name == name && measures[index].unit == unit) return index;
    }
    measures.push_back({.name = std::string(name), .unit = std::string(unit)});
    return measures.size() - 1;
  }

  // For a writer that takes one measure, and has better use for the others' memory.
  void ReleaseAllBut(const Measure& kept) {
    for (Measure& measure : measures) {
      if (&measure != &kept) measure = {};
    }
  }
};

}  // namespace tracemill
