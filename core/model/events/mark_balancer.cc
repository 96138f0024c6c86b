#include "model/events/mark_balancer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/events/mark.h"

namespace tracemill {
namespace {

constexpr Problem kRestored{
    "marks.restored-ends", Severity::kWarning,
    "end marks seem to have been lost, and their slices end where the marks around them suggest",
    "Record with a larger buffer (hitrace -b), and check that the program ends what it begins."};
constexpr Problem kTooDeep{"marks.too-deep", Severity::kWarning,
                           "slices nested more than 65,536 deep were left out",
                           "Check that the program writes an end mark for each begin."};

TraceEvent Added(TraceEvent like, Nanoseconds time) {
  like.time = time;
  like.is_added = true;
  like.prefix = {};
  return like;
}

}  // namespace

MarkBalancer::MarkBalancer(Context& context, EventChoice* choice, std::vector<LostEnd> lost_ends,
                           EventBatch& out)
    : context_(context),
      choice_(choice),
      lost_ends_(std::move(lost_ends)),
      out_(out),
      window_begin_{context.options.begin_ns.value_or(0)},
      window_end_{context.options.end_ns.value_or(UINT64_MAX)},
      max_depth_(context.options.max_depth.value_or(UINT64_MAX)),
      min_duration_(context.options.min_duration_ns.value_or(0)) {}

bool MarkBalancer::KeepsStart(const TraceEvent& start, ThreadId thread) const {
  if (start.time >= window_end_) return false;
  return choice_ == nullptr || (choice_->KeepsThread(thread) && choice_->KeepsCpu(start.cpu) &&
                                choice_->KeepsTime(thread, std::max(start.time, window_begin_)));
}

bool MarkBalancer::Keeps(const TraceEvent& event, ThreadId thread) const {
  return event.time >= window_begin_ && KeepsStart(event, thread);
}

bool MarkBalancer::KeepsSpan(Nanoseconds begin, Nanoseconds end) const {
  return (begin >= window_begin_ || end > window_begin_) && end - begin >= min_duration_;
}

void MarkBalancer::Write(TraceEvent event) {
  const Nanoseconds time = std::max(window_begin_, std::min(event.time, window_end_));
  if (time != event.time) {
    event.time = time;
    event.prefix = {};
  }
  out_.AddCopy(event);
  ++kept_;
}

MarkBalancer::Track& MarkBalancer::TrackOf(ThreadId thread) {
  const auto [entry, is_new] = track_of_thread_.try_emplace(thread, tracks_.size());
  if (is_new) tracks_.emplace_back().thread = thread;
  return tracks_[entry->second];
}

void MarkBalancer::Add(const TraceEvent& mark, ThreadId thread, uint64_t number) {
  const bool is_begin = IsBegin(mark.body);
  if (!is_begin && !IsEnd(mark.body)) {
    AddOther(mark, thread);
    return;
  }
  Track& track = TrackOf(thread);
  if (next_lost_end_ < lost_ends_.size() && lost_ends_[next_lost_end_].before == number) {
    const LostEnd& lost = lost_ends_[next_lost_end_++];
    // One loss can leave two clues. After the first, the second no longer fits.
    if (!track.open.empty() && track.open.back().number == lost.begin) {
      AddEnd(track, lost.time);
      ++restored_;
    }
  }
  if (is_begin) {
    Begin(track, mark, number);
    track.last_end.reset();
  } else {
    End(track, mark);
    track.last_end = mark.time;
  }
}

void MarkBalancer::Begin(Track& track, const TraceEvent& mark, uint64_t number) {
  if (track.open.size() == kMaxMarkDepth) {
    ++track.too_deep;
    ++too_deep_;
    return;
  }
  std::string title;
  const bool is_kept =
      track.open.size() < max_depth_ && KeepsStart(mark, track.thread) &&
      (choice_ == nullptr || choice_->KeepsSlice(ParseMark(mark.body).Title(title)));
  const size_t text_begin = track.text.size();
  Slice& slice = track.open.emplace_back(number, mark, ParseMark(mark.body).pid, Fate::kDropped,
                                         text_begin, text_begin, text_begin);
  slice.begin.prefix = slice.begin.body = {};
  if (!is_kept) return;
  if (KeepsSpan(mark.time, mark.time) && track.text.empty()) {
    slice.fate = Fate::kWritten;
    Write(mark);
    return;
  }
  slice.fate = Fate::kUndecided;
  slice.body_begin = (track.text += mark.prefix).size();
  slice.text_end = (track.text += mark.body).size();
}

// A slice that is kept lies within those around it, so they are kept too.
void MarkBalancer::WriteUndecided(Track& track) {
  const std::string_view text = track.text;
  for (Slice& slice : std::span(track.open).subspan(track.decided)) {
    if (slice.fate == Fate::kUndecided) {
      TraceEvent begin = slice.begin;
      begin.prefix = text.substr(slice.text_begin, slice.body_begin - slice.text_begin);
      begin.body = text.substr(slice.body_begin, slice.text_end - slice.body_begin);
      Write(begin);
      slice.fate = Fate::kWritten;
    }
    slice.text_begin = 0;
  }
  track.decided = track.open.size();
  track.text.clear();
}

void MarkBalancer::End(Track& track, const TraceEvent& mark) {
  if (track.too_deep > 0) {
    --track.too_deep;
    return;
  }
  if (track.open.empty()) return;
  const Slice& slice = track.open.back();
  if (slice.fate == Fate::kUndecided && KeepsSpan(slice.begin.time, mark.time)) {
    WriteUndecided(track);
  }
  if (slice.fate == Fate::kWritten) Write(mark);
  track.text.resize(slice.text_begin);
  track.open.pop_back();
  track.decided = std::min(track.decided, track.open.size());
}

void MarkBalancer::AddEnd(Track& track, Nanoseconds time) {
  const std::string body = absl::StrCat("E|", static_cast<uint32_t>(track.open.back().pid));
  TraceEvent end = Added(track.open.back().begin, time);
  end.body = body;
  End(track, end);
}

void MarkBalancer::AddOther(const TraceEvent& mark, ThreadId thread) {
  const Mark parsed = mark.body.starts_with('C') ? Mark() : ParseMark(mark.body);
  if (parsed.kind == MarkKind::kAsyncStart) {
    AsyncPairs::Start* const start = KeepsStart(mark, thread) ? async_.Open(parsed, mark) : nullptr;
    if (start == nullptr || !KeepsSpan(mark.time, mark.time)) return;
    start->is_written = true;
    Write(mark);
  } else if (parsed.kind == MarkKind::kAsyncFinish) {
    if (auto start = async_.Close(parsed)) FinishAsync(*start, mark);
  } else if (Keeps(mark, thread)) {
    Write(mark);
  }
}

void MarkBalancer::FinishAsync(AsyncPairs::Start& start, TraceEvent finish) {
  start.event.body = start.body;
  if (!start.is_written) {
    if (!KeepsSpan(start.event.time, finish.time)) return;
    Write(start.event);
  }
  std::string body;
  if (finish.is_added) {
    const Mark mark = ParseMark(start.body);
    const bool has_track = start.body.starts_with('G');
    body = absl::StrCat(has_track ? "H" : "F", mark.head.substr(1),
                        has_track ? mark.track : mark.full_name, "|", mark.value);
    finish.body = body;
  }
  Write(finish);
}

void MarkBalancer::Finish(Nanoseconds end_of_trace) {
  for (Track& track : tracks_) {
    // If the thread's last mark was an end, it may well have been the outermost slice's own.
    const Nanoseconds time = track.last_end.value_or(end_of_trace);
    track.too_deep = 0;
    while (!track.open.empty()) AddEnd(track, time);
  }
  for (AsyncPairs::Start& start : async_.CloseAll()) {
    FinishAsync(start, Added(start.event, end_of_trace));
  }
  if (restored_ > 0) context_.diagnostics.Add(kRestored, {.count = restored_});
  if (too_deep_ > 0) context_.diagnostics.Add(kTooDeep, {.count = too_deep_});
}

}  // namespace tracemill
