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
constexpr Problem kTooManyAsync{
    "marks.too-many-async", Severity::kWarning,
    "async slices were left out, since 250,000 others were open",
    "Check that the program finishes what it starts. Systrace with no filter keeps them all."};

std::string FinishMark(std::string_view start) {
  const Mark mark = ParseMark(start);
  const bool has_track = start.starts_with('G');
  return absl::StrCat(has_track ? "H" : "F", mark.head.substr(1),
                      has_track ? mark.track : mark.full_name, "|", mark.value);
}

}  // namespace

MarkBalancer::MarkBalancer(Context& context, EventChoice* choice, std::vector<LostEnd> lost_ends,
                           EventBatch& out)
    : context_(context),
      choice_(choice),
      lost_ends_(std::move(lost_ends)),
      out_(out),
      cutter_(choice, out),
      max_depth_(context.options.max_depth.value_or(UINT64_MAX)),
      min_duration_(context.options.min_duration_ns.value_or(0)) {}

bool MarkBalancer::KeepsStart(const TraceEvent& start, ThreadId thread) const {
  return choice_ == nullptr || (choice_->KeepsThread(thread) && choice_->KeepsCpu(start.cpu));
}

bool MarkBalancer::Keeps(const TraceEvent& event, ThreadId thread) const {
  return KeepsStart(event, thread) && cutter_.Keeps(thread, event.time);
}

inline MarkBalancer::Track& MarkBalancer::TrackOf(ThreadId thread) {
  if (Raw(thread) >= track_numbers_.size()) track_numbers_.resize(Raw(thread) + 1);
  uint32_t& number = track_numbers_[Raw(thread)];
  if (number == 0) {
    tracks_.emplace_back().thread = thread;
    number = static_cast<uint32_t>(tracks_.size());
  }
  return tracks_[number - 1];
}

void MarkBalancer::Add(const TraceEvent& mark, const MarkOutline& outline, ThreadId thread,
                       uint64_t number) {
  if (outline.kind == MarkKind::kText) return AddOther(mark, thread);
  Track& track = TrackOf(thread);
  if (next_lost_end_ < lost_ends_.size() && lost_ends_[next_lost_end_].before == number) {
    const LostEnd& lost = lost_ends_[next_lost_end_++];
    // One loss can leave two clues. After the first, the second no longer fits.
    if (!track.open.empty() && track.open.back().number == lost.begin) {
      AddEnd(track, lost.time);
      ++restored_;
    }
  }
  if (outline.kind == MarkKind::kBegin) {
    Begin(track, mark, outline.pid, number);
    track.last_end.reset();
  } else {
    End(track, mark);
    track.last_end = mark.time;
  }
}

void MarkBalancer::Begin(Track& track, const TraceEvent& mark, int32_t pid, uint64_t number) {
  if (track.open.size() == kMaxMarkDepth) {
    ++track.too_deep;
    ++too_deep_;
    return;
  }
  const auto keeps_name = [&] {
    std::string title;
    return choice_->KeepsSlice(ParseMark(mark.body).Title(title));
  };
  const bool is_kept = track.open.size() < max_depth_ && KeepsStart(mark, track.thread) &&
                       (choice_ == nullptr || keeps_name());
  const size_t text_begin = track.text.size();
  Slice& slice = track.open.emplace_back(number, mark.time, mark.thread, mark.cpu, mark.flags, pid,
                                         Fate::kDropped, text_begin, text_begin, text_begin);
  if (!is_kept) return;
  if (min_duration_ == 0) {
    slice.fate = Fate::kWritten;
    cutter_.AddSliceMark(mark, track.thread);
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
      TraceEvent begin = slice.begin();
      begin.prefix = text.substr(slice.text_begin, slice.body_begin - slice.text_begin);
      begin.body = text.substr(slice.body_begin, slice.text_end - slice.body_begin);
      cutter_.AddSliceMark(begin, track.thread);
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
  if (slice.fate == Fate::kUndecided && mark.time - slice.time >= min_duration_) {
    WriteUndecided(track);
  }
  if (slice.fate == Fate::kWritten) cutter_.AddSliceMark(mark, track.thread);
  if (!track.text.empty()) track.text.resize(slice.text_begin);
  track.open.pop_back();
  track.decided = std::min(track.decided, track.open.size());
}

void MarkBalancer::AddEnd(Track& track, Nanoseconds time) {
  End(track, AddedMark(track.open.back().begin(), time, EndMark(track.open.back().pid)));
}

void MarkBalancer::AddOther(const TraceEvent& mark, ThreadId thread) {
  const Mark parsed = mark.body.starts_with('C') ? Mark() : ParseMark(mark.body);
  if (parsed.kind == MarkKind::kAsyncStart) {
    if (!KeepsStart(mark, thread)) return;
    if (async_.is_full()) ++too_many_async_;
    AsyncPairs::Start* const start = async_.Open(parsed, mark);
    if (start == nullptr) return;
    start->thread = thread;
    start->is_written = min_duration_ == 0 && !cutter_.cuts();
    if (start->is_written) out_.AddCopy(mark);
  } else if (parsed.kind == MarkKind::kAsyncFinish) {
    if (auto start = async_.Close(parsed)) FinishAsync(*start, mark);
  } else if (Keeps(mark, thread)) {
    out_.AddCopy(mark);
  }
}

void MarkBalancer::FinishAsync(AsyncPairs::Start& start, const TraceEvent& finish) {
  if (start.is_written) return out_.AddCopy(finish);
  if (finish.time - start.event.time < min_duration_) return;
  start.event.body = start.body;
  cutter_.AddAsyncSlice(start.event, finish, start.thread);
}

void MarkBalancer::Finish(Nanoseconds end_of_trace) {
  for (Track& track : tracks_) {
    // If the thread's last mark was an end, it may well have been the outermost slice's own.
    const Nanoseconds time = track.last_end.value_or(end_of_trace);
    track.too_deep = 0;
    while (!track.open.empty()) AddEnd(track, time);
  }
  for (AsyncPairs::Start& start : async_.CloseAll()) {
    FinishAsync(start, AddedMark(start.event, end_of_trace, FinishMark(start.body)));
  }
  if (restored_ > 0) context_.diagnostics.Add(kRestored, {.count = restored_});
  if (too_deep_ > 0) context_.diagnostics.Add(kTooDeep, {.count = too_deep_});
  if (too_many_async_ > 0) context_.diagnostics.Add(kTooManyAsync, {.count = too_many_async_});
}

}  // namespace tracemill
