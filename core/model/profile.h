#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/paged_vector.h"
#include "base/types.h"
#include "model/ids.h"

namespace tracemill {

// Most sampled stacks only lead to others. Those that have weight get a row of the profile.
enum class RowId : uint32_t { kNone };

// Wraps, since a damaged file can hold any weight.
constexpr int64_t AddWeights(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

// One column of a profile, such as "wall" in "nanoseconds".
struct Measure {
  std::string name;
  std::string unit;
  PagedVector<int64_t> self;  // By row. Rows past the end have 0.

  int64_t Of(RowId row) const { return Raw(row) < self.size() ? self[Raw(row)] : 0; }

  void Add(RowId row, uint64_t amount) {
    self.GrowTo(Raw(row) + 1);
    self[Raw(row)] = AddWeights(self[Raw(row)], static_cast<int64_t>(amount));
  }

  int64_t Total() const {
    int64_t total = 0;
    for (uint32_t row = 0; row < self.size(); ++row) total = AddWeights(total, self[row]);
    return total;
  }
};

// Weighted stacks: what samples and slices add up to, and what a pprof file holds.
class Profile {
 public:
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

  // The stack's row, which is added if it is new.
  RowId RowOf(StackId stack) {
    rows_.GrowTo(Raw(stack) + 1);
    RowId& row = rows_[Raw(stack)];
    if (row == RowId::kNone) {
      stacks_.Append(stack);
      row = RowId{stacks_.size()};
    }
    return row;
  }

  RowId FindRow(StackId stack) const {
    return Raw(stack) < rows_.size() ? rows_[Raw(stack)] : RowId::kNone;
  }

  bool HasWeightIn(RowId row) const {
    return std::ranges::any_of(measures, [row](const Measure& one) { return one.Of(row) != 0; });
  }

  // Calls `visit(row, stack)` for the rows that there were when it began.
  template <typename Visit>
  void ForEachRow(Visit visit) const {
    const uint32_t count = stacks_.size();
    for (uint32_t index = 0; index < count; ++index) visit(RowId{index + 1}, stacks_[index]);
  }

  // Calls `visit(stack, weight)` for the stacks that have some of the measure.
  template <typename Visit>
  void ForEachWeight(const Measure& measure, Visit visit) const {
    ForEachRow([&](RowId row, StackId stack) {
      if (const int64_t weight = measure.Of(row); weight != 0) visit(stack, weight);
    });
  }

 private:
  PagedVector<RowId> rows_;      // By stack.
  PagedVector<StackId> stacks_;  // By row, from the first.
};

}  // namespace tracemill
