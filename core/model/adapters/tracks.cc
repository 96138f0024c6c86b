#include "model/adapters/tracks.h"

#include "absl/strings/str_cat.h"

namespace tracemill {

std::string TrackTable::ShownName(ThreadId thread) const {
  const std::string_view name = model_->strings[model_->threads[thread].name];
  const std::string_view lane = model_->strings[model_->threads[thread].lane];
  if (lane.empty()) return std::string(name);
  return absl::StrCat(name, name.empty() ? "(" : " (", lane, ")");
}

uint32_t TrackTable::Add(ThreadId id) {
  const Thread& thread = model_->threads[id];
  const auto [entry, is_new] = indexes_by_key_.try_emplace(
      std::tuple(thread.pid, thread.tid, thread.lane), static_cast<uint32_t>(shown_tids_.size()));
  if (is_new) {
    shown_tids_.push_back(thread.lane == StringId::kEmpty ? thread.tid : NewLaneTid(thread.tid));
  }
  if (Raw(id) >= indexes_.size()) indexes_.resize(model_->threads.size(), kUnseen);
  return indexes_[Raw(id)] = entry->second;
}

int32_t TrackTable::NewLaneTid(int32_t tid) {
  constexpr int32_t kMaxReadableLanes = 100;
  const int32_t lane = ++lane_counts_[tid];
  if (lane <= kMaxReadableLanes && tid >= 0 && tid < kLaneTidStep) return lane * kLaneTidStep + tid;
  return (kMaxReadableLanes + 1) * kLaneTidStep + static_cast<int32_t>(shown_tids_.size());
}

}  // namespace tracemill
