#pragma once

#include <span>

#include "model/events/event_stream.h"
#include "model/model.h"
#include "model/streams.h"

namespace tracemill {

// Turns the balanced marks of an EventStage into slices, each named by its mark's name alone.
// It holds nothing back.
class MarksToSlices final : public EventSink {
 public:
  MarksToSlices(Model& model, SliceSink& out) : model_(model), slices_({.sink = &out}) {}

  void OnEvents(std::span<const TraceEvent> events) override;
  bool wants_only_marks() const override { return true; }

 private:
  Model& model_;
  SliceBatcher slices_;
};

}  // namespace tracemill
