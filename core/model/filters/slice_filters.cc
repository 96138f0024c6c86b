#include "model/filters/slice_filters.h"

#include <algorithm>

#include "model/adapters/slice_actions.h"

namespace tracemill {
namespace {

// Effort is taken to be even between two events.
uint64_t EffortAt(Nanoseconds time, const SliceEvent& before, const SliceEvent& after) {
  if (time <= before.time) return before.effort;
  const double share =
      static_cast<double>(time - before.time) / static_cast<double>(after.time - before.time);
  const uint64_t whole = after.effort - before.effort;
  const double part = share * static_cast<double>(whole);
  return before.effort + (part < static_cast<double>(whole) ? static_cast<uint64_t>(part) : whole);
}

}  // namespace

void SliceFilter::Take(std::span<const SliceEvent> events) {
  for (SliceEvent event : events) {
    Track& track = tracks_[event.thread];
    if (selection_.limits_times()) PassBounds(track, event);
    bool is_kept = false;
    if (IsEnter(event.action)) {
      event.frame = rewriter_.Rewrite(event.frame);
      is_kept = event.frame != FrameId::kNone && track.kept.size() < rewriter_.max_depth() &&
                selection_.KeepsThread(event.thread);
      track.is_kept.push_back(is_kept);
      if (is_kept) track.kept.push_back(event.frame);
    } else {
      is_kept = track.is_kept.back();
      track.is_kept.pop_back();
      if (is_kept) track.kept.pop_back();
    }
    if (is_kept && (track.bounds_passed % 2 == 1 || !selection_.limits_times())) Emit(event);
  }
}

// Opens or closes the track's slices at each begin and end of a range up to `event`.
void SliceFilter::PassBounds(Track& track, const SliceEvent& event) {
  const std::span<const uint64_t> bounds = selection_.TimesOf(event.thread).bounds();
  // Time falls only between inputs, when nothing is open.
  if (event.time < track.last.time) track.bounds_passed = 0;
  for (; track.bounds_passed < bounds.size(); ++track.bounds_passed) {
    const Nanoseconds bound{bounds[track.bounds_passed]};
    // A slice that ends on a bound lies before it.
    if (bound > event.time || (bound == event.time && !IsEnter(event.action))) break;
    if (track.kept.empty()) continue;
    SliceEvent cut{.time = bound,
                   .effort = EffortAt(bound, track.last, event),
                   .thread = track.last.thread,
                   .action = track.bounds_passed % 2 == 0 ? SliceAction::kEnterUncounted
                                                          : SliceAction::kExitUnfinished};
    for (const FrameId frame : track.kept) {
      cut.frame = frame;
      Emit(cut);
    }
  }
  track.last = event;
}

void LeastDuration::Take(std::span<const SliceEvent> events) {
  for (const SliceEvent& event : events) {
    Track& track = tracks_[event.thread];
    if (IsEnter(event.action)) {
      track.open.push_back(event);
      continue;
    }
    if (event.time - track.open.back().time >= least_) {
      for (const SliceEvent& enter : std::span(track.open).subspan(track.emitted)) Emit(enter);
      Emit(event);
      track.emitted = track.open.size() - 1;
    }
    track.open.pop_back();
  }
}

}  // namespace tracemill
