#include "readers/lbr/lbr_counter.h"

#include "readers/etm/image_code.h"

namespace tracemill::lbr {

void LbrCounter::Add(LbrPlace ip, std::span<LbrEntry> newest_first) {
  bool has_binary = false;
  const auto filter = [&](LbrPlace& place) {
    if (place.binary == BinaryId::kNone || !coverage_.Keeps(place.binary)) place = {};
    has_binary |= place.binary != BinaryId::kNone;
  };
  filter(ip);
  for (LbrEntry& entry : newest_first) {
    filter(entry.from);
    filter(entry.to);
    if (entry.from.binary != BinaryId::kNone) ++TablesOf(entry.from.binary).branches;
  }
  if (!has_binary) return;
  if (sink_.form() == BranchForm::kList) return sink_.OnLbrSample(ip, newest_first);
  Count(ip, newest_first);
}

void LbrCounter::Count(LbrPlace ip, std::span<const LbrEntry> newest_first) {
  if (Tables& tables = TablesOf(ip.binary); tables.image != nullptr) ++tables.addresses[ip.address];
  const LbrEntry* later = nullptr;
  for (const LbrEntry& entry : newest_first) {
    const auto& [from, to] = entry;
    if (Tables& tables = TablesOf(to.binary); tables.image != nullptr) {
      if (from.binary == to.binary) ++tables.jumps[{from.address, to.address}];
      if (later != nullptr && later->from.binary == to.binary &&
          later->from.address - to.address <= kMaxRangeSize) {
        ++tables.ranges[{to.address, later->from.address}];
      }
    }
    later = &entry;
  }
}

void LbrCounter::Finish() {
  for (uint32_t index = 1; index < binaries_.size(); ++index) {
    const BinaryId binary{index};
    const Tables& tables = binaries_[index];
    if (sink_.form() == BranchForm::kList) {
      coverage_.AddFollowed(binary, tables.branches);
    } else if (tables.image == nullptr) {
      coverage_.AddUnreadable(binary, tables.branches);
    } else {
      coverage_.AddFollowed(binary, tables.branches);
      sink_.OnCounts(CountsOf(binary, tables));
    }
  }
}

BinaryCounts LbrCounter::CountsOf(BinaryId binary, const Tables& tables) {
  BinaryCounts counts{.binary = binary, .segments = tables.image->CodeSegments()};
  for (const auto& [range, count] : tables.ranges)
    counts.ranges.push_back({range.first, range.second, count});
  for (const auto& [address, count] : tables.addresses)
    counts.addresses.push_back({address, count});
  for (const auto& [jump, count] : tables.jumps)
    counts.jumps.push_back({jump.first, jump.second, count});
  if (sink_.form() == BranchForm::kNamedCounts) {
    etm::ImageCode code(model_, {.binary = binary, .image = tables.image, .wants_names = true});
    // In order, so that functions get the same ids in each run.
    std::ranges::sort(counts.ranges, {}, &RangeCount::first);
    for (RangeCount& range : counts.ranges) range.function = code.FunctionAt(range.first);
  }
  return counts;
}

}  // namespace tracemill::lbr
