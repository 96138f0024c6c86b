#include "model/adapters/input_lanes.h"

#include "absl/strings/str_cat.h"

namespace tracemill {

void InputLanes::OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) {
  has_slices_ = has_slices_ || !events.empty();
  moved_.clear();
  for (size_t begin = 0, end = 0; begin < events.size(); begin = end) {
    const ThreadId thread = events[begin].thread;
    while (end < events.size() && events[end].thread == thread) ++end;
    Track& track = tracks_[thread];
    if (std::exchange(track.input, input_) != input_) {
      track.is_moved = events[begin].time < track.last_time;
    }
    if (!track.is_moved) {
      track.last_time = events[end - 1].time;
      continue;
    }
    if (moved_.empty()) moved_.assign(events.begin(), events.end());
    const ThreadId lane = LaneOf(thread);
    for (size_t index = begin; index < end; ++index) moved_[index].thread = lane;
  }
  next_.OnSlices(info, moved_.empty() ? events : moved_);
}

ThreadId InputLanes::LaneOf(ThreadId thread) {
  Thread in_lane = model_.threads[thread];
  const std::string_view lane = model_.strings[in_lane.lane];
  in_lane.lane =
      model_.strings.Intern(absl::StrCat(lane, lane.empty() ? "" : ", ", "input ", input_));
  return model_.threads.Intern(in_lane);
}

}  // namespace tracemill
