#include "writers/fxt/fxt_scheduling.h"

#include <algorithm>

namespace tracemill {
namespace {

// The format has no state for an uninterruptible sleep.
FxtThreadState StateOf(std::string_view letters) {
  if (letters.starts_with('R')) return FxtThreadState::kRunning;
  if (letters.starts_with('T') || letters.starts_with('t')) return FxtThreadState::kSuspended;
  if (letters.starts_with('Z')) return FxtThreadState::kDying;
  if (letters.starts_with('X') || letters.starts_with('x')) return FxtThreadState::kDead;
  return FxtThreadState::kBlocked;
}

}  // namespace

bool FxtScheduling::Write(const TraceEvent& event) {
  if (const std::optional<ContextSwitch> change = ParseContextSwitch(event)) {
    Switch(event, *change);
    return true;
  }
  const std::optional<Task> woken = ParseWakeup(event);
  if (woken) Wake(event, *woken);
  return woken.has_value();
}

inline FxtScheduling::Known& FxtScheduling::Find(const Task& task) {
  Known& known = tasks_[task.tid];
  if (known.name.empty()) known.name = task.name.empty() ? kUnknownThreadName : task.name;
  return known;
}

void FxtScheduling::Switch(const TraceEvent& event, const ContextSwitch& change) {
  if (event.cpu >= running_.size()) running_.resize(event.cpu + 1);
  if (running_[event.cpu] != change.previous.tid) StopUnseen(event.time, event.cpu);
  running_[event.cpu] = 0;
  const FxtThreadState state = StateOf(change.previous_state);
  Find(change.previous).state =
      state == FxtThreadState::kRunning ? State::kRunnable : State::kAsleep;

  Known& next = Find(change.next);
  if (next.state == State::kRunning && running_[next.cpu] == change.next.tid)
    StopUnseen(event.time, next.cpu);
  next.state = State::kRunning;
  next.cpu = event.cpu;
  next.since = event.time;
  running_[event.cpu] = change.next.tid;
  encoder_.Write({.time = event.time,
                  .cpu = event.cpu,
                  .outgoing_tid = change.previous.tid,
                  .outgoing_state = state,
                  .incoming_tid = change.next.tid,
                  .outgoing_priority = change.previous.priority,
                  .incoming_priority = change.next.priority});
}

// The switch that took the CPU's thread off was lost. Without one, it would run on for ever.
void FxtScheduling::StopUnseen(Nanoseconds time, uint32_t cpu) {
  const int32_t tid = std::exchange(running_[cpu], 0);
  if (tid == 0) return;
  Known& known = tasks_[tid];
  if (known.state != State::kRunning || known.cpu != cpu) return;
  known.state = State::kAsleep;
  if (time < known.since) return;  // An earlier input has followed a later one.
  encoder_.Write(
      {.time = time, .cpu = cpu, .outgoing_tid = tid, .outgoing_state = FxtThreadState::kBlocked});
}

// Waking a thread that is awake changes nothing, but Perfetto would end its time on the CPU.
void FxtScheduling::Wake(const TraceEvent& event, const Task& task) {
  Known& known = Find(task);
  if (task.tid == 0 || known.state != State::kAsleep) return;
  known.state = State::kRunnable;
  encoder_.WriteWakeup(event.time, event.cpu, task.tid, model_.threads[event.thread].tid);
}

void FxtScheduling::NameThreads(ThreadDirectory& directory) {
  std::vector<int32_t> tids;
  for (const auto& [tid, known] : tasks_.entries()) {
    if (tid != 0) tids.push_back(tid);
  }
  std::ranges::sort(tids);
  for (const int32_t tid : tids) encoder_.Introduce(directory.Resolve(tid, tasks_[tid].name));
}

}  // namespace tracemill
