#include "model/events/scheduling.h"

#include <algorithm>

#include "base/scan.h"

namespace tracemill {
namespace {

// Takes "NAME<tid_key>TID<priority_key>PRIORITY". A name may hold blanks, and even a key.
std::optional<Task> TakeTask(std::string_view& text, std::string_view tid_key,
                             std::string_view priority_key) {
  for (size_t equals = scan::Find(text, '='); equals < text.size();
       equals += 1 + scan::Find(text.substr(equals + 1), '=')) {
    if (equals + 1 < tid_key.size()) continue;
    const size_t name_size = equals + 1 - tid_key.size();
    std::string_view rest = text.substr(name_size);
    if (!scan::Skip(rest, tid_key)) continue;
    const std::optional<int64_t> tid = scan::TakeInteger(rest);
    if (!tid || !scan::Skip(rest, priority_key)) continue;
    const std::optional<int64_t> priority = scan::TakeInteger(rest);
    if (!priority) continue;
    const Task task{.name = text.substr(0, name_size),
                    .tid = static_cast<int32_t>(*tid),
                    .priority = static_cast<int32_t>(*priority)};
    text = rest;
    return task;
  }
  return std::nullopt;
}

Task TaskOf(std::span<const EventField> fields) {
  return {.name = fields[0].text,
          .tid = static_cast<int32_t>(fields[1].number),
          .priority = static_cast<int32_t>(fields[2].number)};
}

[[gnu::always_inline]] inline bool IsWakeup(std::string_view name) {
  return scan::Equal(name, "sched_wakeup") || scan::Equal(name, "sched_waking") ||
         scan::Equal(name, "sched_wakeup_new");
}

[[gnu::always_inline]] inline std::optional<PowerState::Kind> PowerKindOf(std::string_view name) {
  if (scan::Equal(name, "cpu_idle")) return PowerState::Kind::kIdle;
  if (scan::Equal(name, "clock_set_rate")) return PowerState::Kind::kClock;
  if (scan::Equal(name, "cpu_frequency")) return PowerState::Kind::kFrequency;
  return std::nullopt;
}

std::string_view UsualKeys(std::string_view name) {
  if (name == "sched_switch")
    return "prev_comm prev_pid# prev_prio# prev_state next_comm next_pid# next_prio# ";
  if (IsWakeup(name)) return "comm pid# prio# ";
  if (PowerKindOf(name) == PowerState::Kind::kClock) return " state# cpu_id# ";
  return PowerKindOf(name) ? "state# cpu_id# " : "";
}

}  // namespace

size_t FieldsNeeded(std::string_view name, std::string_view keys) {
  const std::string_view usual = UsualKeys(name);
  if (!keys.starts_with(usual)) return 0;
  return static_cast<size_t>(std::ranges::count(usual.empty() ? keys : usual, ' '));
}

bool IsScheduling(const TraceEvent& event) {
  return scan::Equal(event.name, "sched_switch") || IsWakeup(event.name);
}

std::optional<ContextSwitch> ParseContextSwitch(const TraceEvent& event) {
  if (!scan::Equal(event.name, "sched_switch")) return std::nullopt;
  if (!event.fields.empty()) {
    std::string_view state = event.fields[3].text;
    return ContextSwitch{.previous = TaskOf(event.fields),
                         .previous_state = scan::TakeUntil(state, ' '),
                         .next = TaskOf(event.fields.subspan(4))};
  }
  std::string_view text = scan::TrimLeft(event.body);
  if (!scan::Skip(text, "prev_comm=")) return std::nullopt;
  const std::optional<Task> previous = TakeTask(text, " prev_pid=", " prev_prio=");
  if (!previous || !scan::Skip(text, " prev_state=")) return std::nullopt;
  const std::string_view state = scan::TakeUntil(text, ' ');
  if (!scan::Skip(text, "==> next_comm=")) return std::nullopt;
  const std::optional<Task> next = TakeTask(text, " next_pid=", " next_prio=");
  if (!next) return std::nullopt;
  return ContextSwitch{.previous = *previous, .previous_state = state, .next = *next};
}

std::optional<Task> ParseWakeup(const TraceEvent& event) {
  if (!IsWakeup(event.name)) return std::nullopt;
  if (!event.fields.empty()) return TaskOf(event.fields);
  std::string_view text = scan::TrimLeft(event.body);
  if (!scan::Skip(text, "comm=")) return std::nullopt;
  return TakeTask(text, " pid=", " prio=");
}

// "state=1800000 cpu_id=3", after a clock's name, which can hold blanks.
std::optional<PowerState> ParsePowerState(const TraceEvent& event) {
  const std::optional<PowerState::Kind> kind = PowerKindOf(event.name);
  if (!kind) return std::nullopt;
  const bool is_clock = kind == PowerState::Kind::kClock;
  std::string_view name = event.name;
  std::optional<int64_t> state;
  std::optional<uint64_t> cpu;
  if (event.fields.empty()) {
    std::string_view text = event.body;
    if (is_clock) {
      name = text.substr(0, text.rfind(" state="));
      text = scan::TrimLeft(text.substr(name.size()));
    }
    if (scan::Skip(text, "state=")) state = scan::TakeInteger(text);
    if (scan::Skip(text, " cpu_id=")) cpu = scan::TakeDigits(text);
  } else {
    const std::span<const EventField> numbers = event.fields.last(2);
    if (is_clock) name = event.fields[0].text;
    if (numbers[0].is_number) state = numbers[0].number;
    if (numbers[1].is_number && numbers[1].number >= 0) cpu = numbers[1].number;
  }
  if (!state || !cpu || name.empty()) return std::nullopt;
  return PowerState{.kind = *kind, .name = name, .state = *state, .cpu = *cpu};
}

}  // namespace tracemill
