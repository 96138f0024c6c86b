// The scheduler's events, read back from their text, which is alike on every kernel.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/events/event_stream.h"

namespace tracemill {

struct Task {
  std::string_view name;
  int32_t tid = 0;  // 0 is the idle task.
  int32_t priority = 0;
};

struct ContextSwitch {
  Task previous;
  std::string_view previous_state;  // Such as "R+" or "D".
  Task next;
};

// A context switch or a wake-up. These name their tasks themselves.
bool IsScheduling(const TraceEvent& event);

std::optional<ContextSwitch> ParseContextSwitch(const TraceEvent& event);

// The task that a sched_waking, sched_wakeup or sched_wakeup_new wakes.
std::optional<Task> ParseWakeup(const TraceEvent& event);

}  // namespace tracemill
