// The events of scheduling and power, read from their text or fields, which are alike on every
// kernel.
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

// A cpu_frequency, cpu_idle or clock_set_rate.
struct PowerState {
  enum class Kind : uint8_t { kFrequency, kIdle, kClock };

  Kind kind{};
  std::string_view name;  // The event's, or the clock's.
  int64_t state = 0;
  uint64_t cpu = 0;
};

// How many of an event's fields a sink needs: those that are read here, or else all. 0 if these
// functions would need its text. `keys` has a blank after each, and "#" after that of a number.
size_t FieldsNeeded(std::string_view name, std::string_view keys);

// A context switch or a wake-up. These name their tasks themselves.
bool IsScheduling(const TraceEvent& event);

std::optional<ContextSwitch> ParseContextSwitch(const TraceEvent& event);

// The task that a sched_waking, sched_wakeup or sched_wakeup_new wakes.
std::optional<Task> ParseWakeup(const TraceEvent& event);

std::optional<PowerState> ParsePowerState(const TraceEvent& event);

}  // namespace tracemill
