#include "readers/etm/pacer.h"

#include <algorithm>

namespace tracemill::etm {
namespace {

// In nanoseconds. Anything slower was a wait, which says nothing of the pace.
constexpr double kSlowestInstruction = 20;
constexpr double kInstructionsRemembered = 1e6;

}  // namespace

void Pace::Learn(double time, double instructions) {
  if (time > instructions * kSlowestInstruction) return;
  const double kept = instructions_ > kInstructionsRemembered ? 0.5 : 1;
  time_ = time_ * kept + time;
  instructions_ = instructions_ * kept + instructions;
}

void Pacer::PaceStamped() {
  if (!clock_.has_timestamps()) return PaceAll();
  size_t paced = 0;
  for (; searched_ < waiting_.size(); ++searched_) {
    if (waiting_[searched_].kind != FlowKind::kTimestamp) continue;
    Spread(std::span(waiting_).subspan(paced, searched_ + 1 - paced),
           clock_.TimeOf(waiting_[searched_].value));
    paced = searched_ + 1;
  }
  Drop(paced);
  if (waiting_.size() > kMaxWaiting) PaceAll();
}

void Pacer::PaceUnbroken() { Extrapolate(UnbrokenCount()); }

bool Pacer::Holds(ThreadId thread) const {
  if (thread_ == thread) return true;
  return now_ && std::ranges::any_of(
                     std::span(waiting_).first(UnbrokenCount()), [thread](const FlowEvent& event) {
                       return event.kind == FlowKind::kResume && event.value == Raw(thread);
                     });
}

size_t Pacer::UnbrokenCount() const {
  return static_cast<size_t>(std::ranges::find(waiting_, FlowKind::kTraceOn, &FlowEvent::kind) -
                             waiting_.begin());
}

void Pacer::Spread(std::span<FlowEvent> events, Nanoseconds end) {
  uint64_t instruction_count = 0;
  uint32_t breaks = 0;
  for (const FlowEvent& event : events) {
    instruction_count += event.instructions;
    breaks += event.kind == FlowKind::kTraceOn;
  }
  const auto instructions = static_cast<double>(instruction_count);
  const double needed = instructions * pace_.nanoseconds();
  const Nanoseconds start = now_.value_or(end - std::min(Raw(end), static_cast<uint64_t>(needed)));
  end = std::max(end, start);
  const auto time = static_cast<double>(end - start);
  if (breaks > 0 && time > needed) {
    // What the instructions do not account for passed while trace was off.
    Stamp(events, start, pace_.nanoseconds(), (time - needed) / breaks);
  } else {
    Stamp(events, start, time / std::max(instructions, 1.0), 0);
  }
  if (breaks == 0 && now_) pace_.Learn(time, instructions);
  if (breaks > 0 && thread_ != ThreadId::kNone) runs_.back().key = end;
  now_ = end;
}

void Pacer::Extrapolate(size_t count) {
  if (count == 0) return;
  const std::span<FlowEvent> events = std::span(waiting_).first(count);
  Stamp(events, now_.value_or(std::min(anchor_, kLatestTime)), pace_.nanoseconds(), 0);
  now_ = Nanoseconds{events.back().value};
  Drop(count);
}

// Also copies the events of pieces to runs.
void Pacer::Stamp(std::span<FlowEvent> events, Nanoseconds start, double step, double idle) {
  size_t copied = 0;
  const auto copy_up_to = [&](size_t end) {
    if (thread_ != ThreadId::kNone && end > copied) {
      runs_.back().events.insert(runs_.back().events.end(), events.begin() + copied,
                                 events.begin() + end);
    }
    copied = end;
  };
  if (thread_ != ThreadId::kNone && runs_.empty()) runs_.push_back({start, thread_});
  double elapsed = 0;
  for (size_t index = 0; index < events.size(); ++index) {
    FlowEvent& event = events[index];
    elapsed += static_cast<double>(static_cast<int64_t>(event.instructions)) * step;
    if (event.kind == FlowKind::kTraceOn) elapsed += idle;
    const Nanoseconds time = start + static_cast<uint64_t>(static_cast<int64_t>(elapsed));
    const uint64_t value = std::exchange(event.value, Raw(time));
    if (event.kind == FlowKind::kResume) {
      copy_up_to(index);
      thread_ = static_cast<ThreadId>(value);
      runs_.push_back({time, thread_});
    } else if (event.kind == FlowKind::kPause) {
      copy_up_to(index + 1);
      thread_ = ThreadId::kNone;
    }
  }
  copy_up_to(events.size());
}

void Pacer::Drop(size_t count) {
  waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(count));
  searched_ -= std::min(searched_, count);
}

}  // namespace tracemill::etm
