#pragma once

#include <vector>

#include "model/branches/branch_counts.h"
#include "views/labels.h"

namespace tracemill {

// LBR's code is not decoded, so it has only passes through ranges.
enum class Heat : uint8_t { kInstructions, kPasses };

struct HotFunction {
  LabelId label{};  // kNone for the code that has no name.
  double heat = 0;
};

struct HotRange {
  RangeCount range;
  LabelId label{};
  double heat = 0;
};

struct HotBinary {
  BinaryId binary{};
  double heat = 0;
  bool has_instructions = false;
  std::vector<HotFunction> functions;  // Hottest first, as are the ranges.
  std::vector<HotRange> ranges;
};

// Where branch data says that the time went, hottest binary first.
std::vector<HotBinary> FindHotCode(const BranchCounts& counts, Heat kind, Labels& labels);

}  // namespace tracemill
