#include "model/adapters/slices_to_profile.h"

#include "model/adapters/measures.h"
#include "model/adapters/slice_actions.h"

namespace tracemill {

void SlicesToProfile::OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) {
  if (info.time_is_cpu != info_.time_is_cpu || info.effort != info_.effort) Flush();
  info_ = info;
  while (!events.empty()) {
    const ThreadId thread = events.front().thread;
    Position& position = positions_[thread];
    if (position.thread != thread || position.stack == StackId::kNone) {
      MoveToThread(position, thread);
    }
    // Each event adds at most one stack.
    totals_.GrowTo(stacks_.size() + static_cast<uint32_t>(events.size()));
    events = events.subspan(TakeRun(events, position));
  }
}

// Takes the events up to another thread's, and returns their count.
size_t SlicesToProfile::TakeRun(std::span<const SliceEvent> events, Position& position) {
  Position at = position;
  Totals* totals = &totals_[Raw(at.stack)];
  size_t taken = 0;
  for (const SliceEvent& event : events) {
    if (event.thread != at.thread) break;
    totals->time += event.time - at.time;
    totals->effort += event.effort - at.effort;
    at.time = event.time;
    at.effort = event.effort;
    at.stack =
        IsEnter(event.action) ? stacks_.Child(at.stack, event.frame) : stacks_.parent(at.stack);
    totals = &totals_[Raw(at.stack)];
    totals->calls += event.action == SliceAction::kEnter ? 1 : 0;
    ++taken;
  }
  position = at;
  return taken;
}

// What a renamed thread does from now on goes under its new name.
void SlicesToProfile::MoveToThread(Position& position, ThreadId thread) {
  // Each move costs the stack's depth, so a very deep one keeps its old name.
  constexpr uint32_t kMaxMovedDepth = 512;
  position.thread = thread;
  if (stacks_.depth(position.stack) > kMaxMovedDepth) return;
  std::vector<FrameId> frames;
  stacks_.Unfold(position.stack, frames);
  position.stack = stacks_.Root(thread);
  for (; !frames.empty(); frames.pop_back()) {
    position.stack = stacks_.Child(position.stack, frames.back());
  }
}

void SlicesToProfile::Flush() {
  if (totals_.size() == 0) return;
  const uint32_t size = std::min(totals_.size(), stacks_.size());
  const auto flush = [&](uint64_t Totals::* column, std::string_view name, std::string_view unit) {
    const size_t index = profile_.MeasureNamed(name, unit);
    Measure& measure = profile_.measures[index];
    for (uint32_t stack = 0; stack < size; ++stack) {
      const uint64_t total = totals_[stack].*column;
      // A root has the time between slices, which is no one's.
      if (total != 0 && !stacks_.IsRoot(StackId{stack})) {
        measure.Add(profile_.RowOf(StackId{stack}), total);
      }
    }
    return index;
  };
  flush(&Totals::calls, kCallsMeasure, "count");
  const size_t time = flush(&Totals::time, info_.time_is_cpu ? "cpu" : "wall", kNanosecondsUnit);
  if (info_.effort == Effort::kCpuNanoseconds) flush(&Totals::effort, "cpu", kNanosecondsUnit);
  if (info_.effort == Effort::kInstructions) flush(&Totals::effort, "instructions", "count");
  if (!main_measure_) main_measure_ = time;
  totals_ = {};
}

}  // namespace tracemill
