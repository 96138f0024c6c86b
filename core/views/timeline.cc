#include "views/timeline.h"

#include <algorithm>

namespace tracemill {

void Timeline::SetWindow(Nanoseconds begin, Nanoseconds end) {
  window_begin_ = begin;
  window_end_ = end;
}

Timeline Timeline::EmptyWindow(Nanoseconds begin, Nanoseconds end) const {
  Timeline window(model_, budget_);
  window.SetWindow(begin, end);
  window.time_is_cpu_ = time_is_cpu_;
  window.first_time_ = first_time_;
  window.last_time_ = last_time_;
  for (const Track& track : tracks_) window.tracks_.push_back({.thread = track.thread});
  return window;
}

void Timeline::Restore(std::span<const SliceArchive::Slice> slices) {
  for (const auto& [begin, end, frame, track, depth] : slices) {
    Place(tracks_[track], depth, {.begin = begin, .end = end, .frame = frame});
  }
  if (entry_count_ > limit_) Coarsen();
}

void Timeline::OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) {
  time_is_cpu_ = time_is_cpu_ || info.time_is_cpu;
  ThreadId thread{};
  Track* track = nullptr;
  for (const SliceEvent& event : events) {
    if (track == nullptr || event.thread != thread) [[unlikely]] {
      thread = event.thread;
      track = &TrackOf(thread);
    }
    if (event.action == SliceAction::kEnter || event.action == SliceAction::kEnterUncounted) {
      // Merged recordings can go back in time on a thread. Rows must not.
      if (track->open.empty() && event.time < track->last_time) [[unlikely]]
        track = &StartOver(thread);
      track->open.push_back({.begin = event.time, .frame = event.frame});
    } else if (!track->open.empty()) {
      Close(*track, event.time);
    }
  }
  if (entry_count_ > limit_) Coarsen();
}

Timeline::Track& Timeline::TrackOf(ThreadId thread) {
  const uint32_t lane = lanes_.IndexOf(thread);
  if (lane == track_of_lane_.size()) {
    track_of_lane_.emplace_back();
    return StartOver(thread);
  }
  Track& track = tracks_[track_of_lane_[lane]];
  track.thread = std::max(track.thread, thread);  // A later name has a higher id.
  return track;
}

Timeline::Track& Timeline::StartOver(ThreadId thread) {
  track_of_lane_[lanes_.IndexOf(thread)] = static_cast<uint32_t>(tracks_.size());
  return tracks_.emplace_back(Track{.thread = thread});
}

inline void Timeline::Close(Track& track, Nanoseconds time) {
  Entry slice = track.open.back();
  track.open.pop_back();
  slice.end = std::max(time, slice.begin);
  track.last_time = slice.end;
  first_time_ = std::min(first_time_, slice.begin);
  last_time_ = std::max(last_time_, slice.end);
  const auto depth = static_cast<uint32_t>(track.open.size());
  if (is_archiving_) {
    const auto index = static_cast<uint32_t>(&track - tracks_.data());
    archive_->Add({slice.begin, slice.end, slice.frame, index, depth});
  }
  Place(track, depth, slice);
}

inline void Timeline::Place(Track& track, size_t depth, const Entry& slice) {
  if (slice.end < window_begin_ || slice.begin > window_end_) return;

  if (depth >= track.rows.size()) [[unlikely]]
    track.rows.resize(depth + 1);
  Row& row = track.rows[depth];
  if (!row.empty() && TryJoin(row.back(), slice)) return;
  row.push_back(slice);
  ++entry_count_;
}

inline bool Timeline::TryJoin(Entry& cluster, const Entry& next) const {
  if (next.end - cluster.begin >= resolution_) return false;
  if (next.end - next.begin > cluster.end - cluster.begin) cluster.frame = next.frame;
  cluster.end = next.end;
  cluster.count = std::max(cluster.count, cluster.count + next.count);
  return true;
}

void Timeline::BeginArchive() {
  is_archiving_ = true;
  for (uint32_t track = 0; track < tracks_.size(); ++track) {
    for (uint32_t depth = 0; depth < tracks_[track].rows.size(); ++depth) {
      for (const Entry& slice : tracks_[track].rows[depth]) {
        archive_->Add({slice.begin, slice.end, slice.frame, track, depth});
      }
    }
  }
}

void Timeline::Coarsen() {
  if (archive_ != nullptr && !is_archiving_) BeginArchive();
  const uint64_t extent = std::min(last_time_, window_end_) - std::max(first_time_, window_begin_);
  resolution_ = std::max(resolution_, extent / budget_);
  while (entry_count_ > budget_ / 2 && resolution_ <= extent && resolution_ < Raw(kEndOfTime) / 4) {
    resolution_ = (resolution_ * 3) + 1;
    entry_count_ = 0;
    for (Track& track : tracks_) {
      for (Row& row : track.rows) {
        size_t kept = 0;
        for (const Entry& entry : row) {
          if (kept == 0 || !TryJoin(row[kept - 1], entry)) row[kept++] = entry;
        }
        row.resize(kept);
        if (row.capacity() > kept * 4) row.shrink_to_fit();
        entry_count_ += kept;
      }
    }
  }
  limit_ = std::max(budget_, entry_count_ * 2);
}

}  // namespace tracemill
