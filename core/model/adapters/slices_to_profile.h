#pragma once

#include <optional>

#include "base/paged_vector.h"
#include "model/adapters/tracks.h"
#include "model/model.h"
#include "model/profile.h"
#include "model/streams.h"

namespace tracemill {

// Adds up slices by call path: calls, self time and self effort.
class SlicesToProfile final : public SliceSink {
 public:
  SlicesToProfile(Model& model, Profile& profile)
      : stacks_(model.stacks), profile_(profile), positions_(model) {}

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override;

  // Moves the totals so far into the profile.
  void Flush();

  // The time of the first slices that were flushed, if there were any.
  std::optional<size_t> main_measure() const { return main_measure_; }

 private:
  struct Totals {
    uint64_t calls = 0;
    uint64_t time = 0;
    uint64_t effort = 0;
  };

  // Where a track was at its last event.
  struct Position {
    ThreadId thread{};
    StackId stack{};
    Nanoseconds time{};
    uint64_t effort = 0;
  };

  size_t TakeRun(std::span<const SliceEvent> events, Position& position);
  void MoveToThread(Position& position, ThreadId thread);

  StackTable& stacks_;
  Profile& profile_;
  PerTrack<Position> positions_;
  SliceInfo info_;
  PagedVector<Totals> totals_;  // By stack, with room to spare.
  std::optional<size_t> main_measure_;
};

}  // namespace tracemill
