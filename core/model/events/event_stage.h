#pragma once

#include <memory>

#include "base/error.h"
#include "model/context.h"
#include "model/events/event_stream.h"
#include "model/filters/range_set.h"

namespace tracemill {

// The user's choice of events.
class EventChoice {
 public:
  virtual ~EventChoice() = default;
  virtual bool KeepsThread(ThreadId thread) = 0;
  virtual bool KeepsCpu(uint32_t cpu) = 0;
  virtual bool KeepsSlice(std::string_view name) = 0;
  virtual bool limits_times() const = 0;
  virtual const RangeSet& TimesOf(ThreadId thread) = 0;
};

// Stands between a reader and whatever takes its events. It pairs begin and end marks, counts those
// with no partner, and applies the filters so that slices stay balanced: `choice`, and the options
// max_depth and min_duration_ns. A slice goes by the CPU that it began on, and is cut to the chosen
// times.
//
// Only the whole input shows which end marks were lost, so begins and ends wait in scratch storage
// until Drain, and come after the other events: every begin with an end, and no stray end. A sink
// that makes a copy gets all events at once and unchanged, or, under a filter, balanced
// and in time order.
class EventStage : public EventSink {
 public:
  // `choice` is null if no filter by thread, CPU, time or name is set. It must outlive the stage.
  static std::unique_ptr<EventStage> Create(Context& context, EventChoice* choice, EventSink& out);

  // Called until it is done, after each input.
  virtual Work Drain() = 0;

  virtual uint64_t events_kept() const = 0;
};

}  // namespace tracemill
