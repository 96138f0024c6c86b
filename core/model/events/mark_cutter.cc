#include "model/events/mark_cutter.h"

#include <algorithm>

#include "model/events/mark.h"

namespace tracemill {
namespace {

TraceEvent Moved(TraceEvent mark, Nanoseconds time) {
  mark.time = time;
  mark.body_id = {};
  mark.prefix = {};
  return mark;
}

}  // namespace

void MarkCutter::Cut(const TraceEvent& mark, ThreadId thread) {
  if (Raw(thread) >= tracks_.size()) tracks_.resize(Raw(thread) + 1);
  Track& track = tracks_[Raw(thread)];
  const bool is_begin = !IsEnd(mark.body);
  const std::span<const uint64_t> bounds = choice_->TimesOf(thread).bounds();
  for (; track.bounds_passed < bounds.size(); ++track.bounds_passed) {
    const Nanoseconds bound{bounds[track.bounds_passed]};
    // A slice that ends on a bound lies before it.
    if (bound > mark.time || (bound == mark.time && !is_begin)) break;
    PassBound(track, bound);
  }
  if (is_begin) {
    track.open.push_back({.begin = mark, .body = std::string(mark.body)});
  } else {
    track.open.pop_back();
  }
  if (track.bounds_passed % 2 == 1) out_.AddCopy(mark);
}

void MarkCutter::PassBound(Track& track, Nanoseconds bound) {
  if (track.bounds_passed % 2 == 0) {
    for (Slice& slice : track.open) {
      slice.begin.body = slice.body;
      out_.AddCopy(Moved(slice.begin, bound));
    }
    return;
  }
  for (auto slice = track.open.rbegin(); slice != track.open.rend(); ++slice) {
    out_.AddCopy(AddedMark(slice->begin, bound, EndMark(ParseMark(slice->body).pid)));
  }
}

void MarkCutter::AddAsyncSlice(const TraceEvent& start, const TraceEvent& finish, ThreadId thread) {
  constexpr uint64_t kAllTime[] = {0};
  const std::span<const uint64_t> bounds = cuts() ? choice_->TimesOf(thread).bounds() : kAllTime;
  // The range that holds the start, or else the next.
  auto at = static_cast<size_t>(std::ranges::upper_bound(bounds, Raw(start.time)) - bounds.begin());
  for (at -= at % 2; at < bounds.size(); at += 2) {
    const Nanoseconds begin{bounds[at]};
    const Nanoseconds end{at + 1 < bounds.size() ? bounds[at + 1] : RangeSet::kNoEnd};
    if (begin > start.time && begin >= finish.time) return;
    out_.AddCopy(Moved(start, std::max(start.time, begin)));
    out_.AddCopy(finish.time <= end ? finish : AddedMark(finish, end, finish.body));
  }
}

}  // namespace tracemill
