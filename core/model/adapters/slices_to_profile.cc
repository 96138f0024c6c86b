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
    if (const size_t room = stacks_.size() + events.size(); totals_.size() < room) {
      totals_.resize(room);
    }
    events = events.subspan(TakeRun(events, position));
  }
}

// Takes the events up to another thread's, and returns their count.
size_t SlicesToProfile::TakeRun(std::span<const SliceEvent> events, Position& position) {
  Totals* const totals = totals_.data();
  Position at = position;
  size_t taken = 0;
  for (const SliceEvent& event : events) {
    if (event.thread != at.thread) break;
    totals[Raw(at.stack)].time += event.time - at.time;
    totals[Raw(at.stack)].effort += event.effort - at.effort;
    at.time = event.time;
    at.effort = event.effort;
    if (IsEnter(event.action)) {
      at.stack = stacks_.Child(at.stack, event.frame);
      totals[Raw(at.stack)].calls += event.action == SliceAction::kEnter ? 1 : 0;
    } else {
      at.stack = stacks_.parent(at.stack);
    }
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
  if (totals_.empty()) return;
  totals_.resize(stacks_.size());
  // A root has the time between slices, which is no one's.
  for (uint32_t stack = 0; stack < stacks_.size(); ++stack) {
    if (stacks_.IsRoot(StackId{stack})) totals_[stack] = {};
  }
  FlushColumn(&Totals::calls, kCallsMeasure, "count");
  const size_t time =
      FlushColumn(&Totals::time, info_.time_is_cpu ? "cpu" : "wall", kNanosecondsUnit);
  if (info_.effort == Effort::kCpuNanoseconds)
    FlushColumn(&Totals::effort, "cpu", kNanosecondsUnit);
  if (info_.effort == Effort::kInstructions) FlushColumn(&Totals::effort, "instructions", "count");
  if (!main_measure_) main_measure_ = time;
  totals_ = std::vector<Totals>();
}

size_t SlicesToProfile::FlushColumn(uint64_t Totals::* column, std::string_view name,
                                    std::string_view unit) {
  const size_t index = profile_.MeasureNamed(name, unit);
  Measure& measure = profile_.measures[index];
  measure.self.resize(totals_.size());
  for (uint32_t stack = 0; stack < totals_.size(); ++stack) {
    measure.Add(StackId{stack}, totals_[stack].*column);
  }
  return index;
}

}  // namespace tracemill
