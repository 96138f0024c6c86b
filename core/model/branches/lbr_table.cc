#include "model/branches/lbr_table.h"

#include <algorithm>
#include <numeric>

namespace tracemill {

inline void LbrTable::Append(LbrEntry entry) {
  entry.from.binary = entry.to.binary = BinaryId::kNone;
  const auto [found, is_new] =
      ids_by_entry_.try_emplace(entry, static_cast<uint32_t>(entries_.size()));
  if (is_new) entries_.push_back(entry);
  ids_.Append(found->second);
}

void LbrTable::Add(LbrPlace ip, std::span<const LbrEntry> newest_first) {
  const uint32_t begin = ids_.size();
  Append({.from = ip});
  for (const LbrEntry& entry : newest_first) Append(entry);
  samples_.push_back({begin, ids_.size()});
}

std::vector<bool> LbrTable::FilesInUse(size_t count) const {
  std::vector<bool> is_used(count);
  for (const auto& [from, to] : entries_) is_used[Raw(from.file)] = is_used[Raw(to.file)] = true;
  return is_used;
}

// Once the ids are in the order of their entries, samples compare as their ids do.
void LbrTable::Sort(std::span<const ListedFileId> numbers) {
  ids_by_entry_ = {};
  for (auto& [from, to] : entries_) {
    from.file = numbers[Raw(from.file)];
    to.file = numbers[Raw(to.file)];
  }
  std::vector<uint32_t> order(entries_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [this](uint32_t a, uint32_t b) { return entries_[a] < entries_[b]; });
  std::vector<uint32_t> ranks(order.size());
  std::vector<LbrEntry> sorted(order.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank) {
    ranks[order[rank]] = rank;
    sorted[rank] = entries_[order[rank]];
  }
  entries_ = std::move(sorted);
  for (uint32_t index = 0; index < ids_.size(); ++index) ids_[index] = ranks[ids_[index]];

  std::ranges::sort(samples_, [this](Sample a, Sample b) {
    for (; a.begin < a.end && b.begin < b.end; ++a.begin, ++b.begin) {
      if (ids_[a.begin] != ids_[b.begin]) return ids_[a.begin] < ids_[b.begin];
    }
    return b.begin < b.end;
  });
}

LbrPlace LbrTable::SampleAt(size_t index, std::vector<LbrEntry>& newest_first) const {
  const auto [begin, end] = samples_[index];
  newest_first.clear();
  for (uint32_t next = begin + 1; next < end; ++next) newest_first.push_back(entries_[ids_[next]]);
  return entries_[ids_[begin]].from;
}

}  // namespace tracemill
