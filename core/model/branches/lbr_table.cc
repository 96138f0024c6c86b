#include "model/branches/lbr_table.h"

#include <algorithm>
#include <numeric>

namespace tracemill {

inline void LbrTable::Append(LbrEntry entry) {
  entry.from.binary = entry.to.binary = BinaryId::kNone;
  const auto [found, is_new] =
      ids_by_entry_.try_emplace(entry, static_cast<uint32_t>(entries_.size()));
  if (is_new) entries_.push_back(entry);
  added_.ids.push_back(found->second);
}

void LbrTable::Add(LbrPlace ip, std::span<const LbrEntry> newest_first) {
  added_.ids.clear();
  Append({.from = ip});
  for (const LbrEntry& entry : newest_first) Append(entry);
  ++samples_.Amend(samples_.Intern(added_)).count;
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

  sorted_ = std::move(samples_).TakeValues();
  sorted_.erase(sorted_.begin());  // SampleId::kNone.
  for (Sample& sample : sorted_) {
    for (uint32_t& id : sample.ids) id = ranks[id];
  }
  std::ranges::sort(sorted_, {}, &Sample::ids);
}

LbrPlace LbrTable::SampleAt(size_t index, std::vector<LbrEntry>& newest_first) const {
  const std::span ids(sorted_[index].ids);
  newest_first.clear();
  for (const uint32_t id : ids.subspan(1)) newest_first.push_back(entries_[id]);
  return entries_[ids.front()].from;
}

}  // namespace tracemill
