// The rows of a timeline. Slices nest within a track: a thread, under all its names, in one lane.
#pragma once

#include <deque>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/model.h"

namespace tracemill {

// Numbers the tracks from 0, in order of first sight.
class TrackTable {
 public:
  // A lane is shown as a thread of its own: the first of thread 4242 as 10004242, and so on.
  static constexpr int32_t kLaneTidStep = 10'000'000;

  explicit TrackTable(const Model& model) : model_(&model) {}

  uint32_t IndexOf(ThreadId thread) {
    const bool is_known = Raw(thread) < indexes_.size() && indexes_[Raw(thread)] != kUnseen;
    return is_known ? indexes_[Raw(thread)] : Add(thread);
  }

  // For formats that know only threads: the real tid and name, unless the thread is a lane.
  int32_t ShownTid(ThreadId thread) { return shown_tids_[IndexOf(thread)]; }
  std::string ShownName(ThreadId thread) const;

 private:
  static constexpr uint32_t kUnseen = ~0U;

  uint32_t Add(ThreadId id);
  int32_t NewLaneTid(int32_t tid);

  const Model* model_;
  std::vector<uint32_t> indexes_;  // By thread.
  absl::flat_hash_map<std::tuple<int32_t, int32_t, StringId>, uint32_t> indexes_by_key_;
  std::vector<int32_t> shown_tids_;                    // By track.
  absl::flat_hash_map<int32_t, int32_t> lane_counts_;  // By tid.
};

// A State for each track. References to them last until Clear().
template <typename State>
class PerTrack {
 public:
  explicit PerTrack(const Model& model) : tracks_(model) {}

  State& operator[](ThreadId thread) {
    if (thread != last_thread_ || last_state_ == nullptr) [[unlikely]] {
      const uint32_t index = tracks_.IndexOf(thread);
      if (index >= states_.size()) states_.resize(index + 1);
      last_thread_ = thread;
      last_state_ = &states_[index];
    }
    return *last_state_;
  }

  std::deque<State>& all() { return states_; }

  void Clear() {
    states_.clear();
    last_state_ = nullptr;
  }

 private:
  TrackTable tracks_;
  std::deque<State> states_;
  ThreadId last_thread_{};
  State* last_state_ = nullptr;
};

}  // namespace tracemill
