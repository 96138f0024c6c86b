#include "views/hot_code.h"

#include <algorithm>
#include <functional>
#include <map>

namespace tracemill {
namespace {

HotBinary RankBinary(const BinaryCounts& counts, Heat kind, Labels& labels) {
  HotBinary hot{.binary = counts.binary};
  std::map<LabelId, double> heat_of_function;
  for (const RangeCount& range : counts.ranges) {
    const uint32_t each = kind == Heat::kInstructions ? std::max(range.instructions, 1U) : 1;
    const double heat = static_cast<double>(range.count) * each;
    const LabelId label =
        range.function == FunctionId::kNone ? LabelId::kNone : labels.Of(range.function);
    hot.ranges.push_back({.range = range, .label = label, .heat = heat});
    hot.heat += heat;
    hot.has_instructions = hot.has_instructions || range.instructions > 0;
    heat_of_function[label] += heat;
  }
  for (const auto& [label, heat] : heat_of_function) hot.functions.push_back({label, heat});
  std::ranges::stable_sort(hot.functions, std::greater(), &HotFunction::heat);
  std::ranges::stable_sort(hot.ranges, std::greater(), &HotRange::heat);
  return hot;
}

}  // namespace

std::vector<HotBinary> FindHotCode(const BranchCounts& counts, Heat kind, Labels& labels) {
  std::vector<HotBinary> binaries;
  for (const auto& [binary, binary_counts] : counts.binaries()) {
    if (!binary_counts.ranges.empty()) binaries.push_back(RankBinary(binary_counts, kind, labels));
  }
  std::ranges::stable_sort(binaries, std::greater(), &HotBinary::heat);
  return binaries;
}

}  // namespace tracemill
