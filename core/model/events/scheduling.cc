#include "model/events/scheduling.h"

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

bool IsWakeup(const TraceEvent& event) {
  return scan::Equal(event.name, "sched_wakeup") || scan::Equal(event.name, "sched_waking") ||
         scan::Equal(event.name, "sched_wakeup_new");
}

}  // namespace

bool IsScheduling(const TraceEvent& event) {
  return scan::Equal(event.name, "sched_switch") || IsWakeup(event);
}

std::optional<ContextSwitch> ParseContextSwitch(const TraceEvent& event) {
  std::string_view text = scan::TrimLeft(event.body);
  if (!scan::Equal(event.name, "sched_switch") || !scan::Skip(text, "prev_comm="))
    return std::nullopt;
  const std::optional<Task> previous = TakeTask(text, " prev_pid=", " prev_prio=");
  if (!previous || !scan::Skip(text, " prev_state=")) return std::nullopt;
  const std::string_view state = scan::TakeUntil(text, ' ');
  if (!scan::Skip(text, "==> next_comm=")) return std::nullopt;
  const std::optional<Task> next = TakeTask(text, " next_pid=", " next_prio=");
  if (!next) return std::nullopt;
  return ContextSwitch{.previous = *previous, .previous_state = state, .next = *next};
}

std::optional<Task> ParseWakeup(const TraceEvent& event) {
  if (!IsWakeup(event)) return std::nullopt;
  std::string_view text = scan::TrimLeft(event.body);
  if (!scan::Skip(text, "comm=")) return std::nullopt;
  return TakeTask(text, " pid=", " prio=");
}

}  // namespace tracemill
