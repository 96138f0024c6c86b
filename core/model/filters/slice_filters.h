// Filters that keep slices balanced: every enter that passes has its exit.
#pragma once

#include <vector>

#include "model/adapters/slice_stage.h"
#include "model/adapters/tracks.h"
#include "model/filters/selection.h"
#include "model/filters/stack_rewriter.h"

namespace tracemill {

// Keeps the chosen threads, methods and depths, and cuts slices to the chosen times.
class SliceFilter final : public SliceStage {
 public:
  SliceFilter(const Model& model, Selection& selection, StackRewriter& rewriter, SliceSink& next)
      : SliceStage(next), selection_(selection), rewriter_(rewriter), tracks_(model) {}

 private:
  struct Track {
    std::vector<bool> is_kept;  // For each open slice.
    std::vector<FrameId> kept;
    size_t bounds_passed = 0;  // Odd within a chosen range of time.
    SliceEvent last;
  };

  void Take(std::span<const SliceEvent> events) override;
  void PassBounds(Track& track, const SliceEvent& event);

  Selection& selection_;
  StackRewriter& rewriter_;
  PerTrack<Track> tracks_;
};

// Leaves out the slices shorter than `least`. An enter waits until its slice is long enough.
class LeastDuration final : public SliceStage {
 public:
  LeastDuration(const Model& model, uint64_t least, SliceSink& next)
      : SliceStage(next), least_(least), tracks_(model) {}

 private:
  struct Track {
    std::vector<SliceEvent> open;
    size_t emitted = 0;  // The outermost ones.
  };

  void Take(std::span<const SliceEvent> events) override;

  uint64_t least_;
  PerTrack<Track> tracks_;
};

}  // namespace tracemill
