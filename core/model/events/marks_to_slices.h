#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/events/event_stream.h"
#include "model/model.h"
#include "model/streams.h"

namespace tracemill {

// Turns the balanced marks of an EventStage into slices, each named by its mark's name alone.
// It holds nothing back.
class MarksToSlices final : public EventSink {
 public:
  // `use` is kTotals if the slices only go into a profile.
  MarksToSlices(Model& model, SliceSink& out, EventUse use = EventUse::kSlices)
      : model_(model), slices_({.sink = &out}), use_(use) {}

  void OnEvents(std::span<const TraceEvent> events) override;
  EventUse use() const override { return use_; }

 private:
  FrameId FrameOf(const TraceEvent& begin);

  Model& model_;
  SliceBatcher slices_;
  EventUse use_;
  std::vector<FrameId> frames_;       // By the name's StringId.
  std::vector<FrameId> body_frames_;  // By BodyId.
  std::string buffer_;
};

}  // namespace tracemill
