// Ftrace events, whichever file they came from.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/types.h"
#include "model/model.h"
#include "model/streams.h"

namespace tracemill {

// The name of every event that a program wrote itself. Its body is a mark: see mark.h.
inline constexpr std::string_view kMarkEvent = "tracing_mark_write";

// What ftrace prints for a thread whose name it no longer has.
inline constexpr std::string_view kUnknownThreadName = "<...>";

// Of an event's prefix, name and body together.
inline constexpr size_t kMaxEventSize = 65'535;

// Begins or ends of one job that have the same id differ only in their pid. They share the body of
// the first, which lasts as long as the job.
enum class BodyId : uint16_t { kNone };

// One "key=value" of a body that was never printed. Words before the first key have an empty one.
struct EventField {
  StringId key{};
  bool is_number = false;
  int64_t number = 0;
  std::string_view text;  // It may hold further pairs.
};

inline constexpr size_t kMaxEventFields = 14;

// Its text is valid UTF-8 with no control character, and lasts only as long as the call
// that passes it.
struct TraceEvent {
  Nanoseconds time{};
  ThreadId thread{};  // Its pid is 0, and its name empty, where the recording does not have them.
  uint32_t cpu = 0;
  std::array<char, 4> flags{'.', '.', '.', '.'};  // As ftrace prints them.
  bool is_mark = false;                           // The name is kMarkEvent.
  // Only after an EventStage, on an end mark: it was not recorded, but added to balance a begin.
  bool is_added = false;
  BodyId body_id{};  // Only after an EventStage, and never in a copy.
  std::string_view name;
  std::string_view body;  // As the kernel prints it. A mark is in the spelling that it came in.
  // From text only: all that stood before the name, so that a line can be written as it was.
  std::string_view prefix;
  std::span<const EventField> fields;  // In place of the body, for a sink that takes_fields().
};

// Whether no other event has to tell what the thread is called, or what it belongs to.
inline bool IsWhole(const Thread& thread) {
  return thread.name != StringId::kEmpty && (thread.pid != 0 || thread.tid == 0);
}

// What a sink makes of events, which tells those before it what to leave out.
enum class EventUse : uint8_t {
  kTotals,    // Marks, added up into a profile.
  kSlices,    // Marks, on a timeline.
  kTimeline,  // All events, with marks that pair.
  kCopy,      // All events, as they were recorded.
};

// Such a sink may be spared the other events, but for each thread's first and those of threads with
// no name. A last event with no name then tells when the trace ended.
inline bool WantsOnlyMarks(EventUse use) {
  return use == EventUse::kTotals || use == EventUse::kSlices;
}

// Events come in time order from binary files, and in the order of their lines from text.
class EventSink {
 public:
  virtual ~EventSink() = default;
  virtual void OnEvents(std::span<const TraceEvent> events) = 0;
  virtual EventUse use() const { return EventUse::kTimeline; }

  // Whether events of whole threads, other than marks, may come with fields and no body.
  virtual bool takes_fields() const { return false; }
};

}  // namespace tracemill
