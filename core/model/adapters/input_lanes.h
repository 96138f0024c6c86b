#pragma once

#include <vector>

#include "model/adapters/tracks.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

// Keeps a timeline sound over several inputs. Where an input has a thread at a time that an earlier
// input has passed, their slices would not nest, so it gets a lane of its own.
class InputLanes final : public SliceSink {
 public:
  InputLanes(Model& model, SliceSink& next) : model_(model), next_(next), tracks_(model) {}

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override;
  void EndInput() { ++input_; }

  bool has_slices() const { return has_slices_; }

 private:
  struct Track {
    uint32_t input = 0;  // The last that had it.
    bool is_moved = false;
    Nanoseconds last_time{};
  };

  ThreadId LaneOf(ThreadId thread);

  Model& model_;
  SliceSink& next_;
  PerTrack<Track> tracks_;
  uint32_t input_ = 1;
  bool has_slices_ = false;
  std::vector<SliceEvent> moved_;
};

}  // namespace tracemill
