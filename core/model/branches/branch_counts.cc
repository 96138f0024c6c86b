#include "model/branches/branch_counts.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace tracemill {

template <typename Entry>
void BranchCounts::Merge(std::vector<Entry>& total, std::vector<Entry>& added) {
  const auto is_before = [](const Entry& a, const Entry& b) { return a.Key() < b.Key(); };
  std::ranges::stable_sort(added, is_before);
  std::vector<Entry> joined;
  joined.reserve(total.size() + added.size());
  std::ranges::merge(total, added, std::back_inserter(joined), is_before);
  total.clear();
  for (const Entry& entry : joined) {
    if (total.empty() || is_before(total.back(), entry)) {
      total.push_back(entry);
    } else {
      total.back().count = SaturatingAdd(total.back().count, entry.count);
    }
    is_saturated_ |= total.back().count == kMaxBranchCount;
  }
}

void BranchCounts::OnCounts(BinaryCounts counts) {
  if (counts.ranges.empty() && counts.addresses.empty() && counts.jumps.empty()) return;
  BinaryCounts& total = binaries_[counts.binary];
  total.binary = counts.binary;
  total.segments = std::move(counts.segments);
  Merge(total.ranges, counts.ranges);
  Merge(total.addresses, counts.addresses);
  Merge(total.jumps, counts.jumps);
}

}  // namespace tracemill
