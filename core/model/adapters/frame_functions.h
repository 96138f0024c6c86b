#pragma once

#include <span>
#include <vector>

#include "model/model.h"

namespace tracemill {

// Frames as a flame graph shows them: one level for each function, inlined ones too, with no
// addresses or lines.
class FrameFunctions {
 public:
  // Gives the frame that stands for a function. Functions that get the same one merge.
  using FrameMaker = FrameId (*)(Model& model, FunctionId function);

  FrameFunctions(Model& model, FrameMaker make_frame) : model_(model), make_frame_(make_frame) {}

  // Outermost first, and never empty. It lasts until the next call.
  std::span<const FrameId> Of(FrameId frame) {
    if (Raw(frame) >= places_.size() || places_[Raw(frame)].count == 0) [[unlikely]]
      Add(frame);
    const Place place = places_[Raw(frame)];
    return {levels_.data() + place.first, place.count};
  }

 private:
  struct Place {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void Add(FrameId frame);
  void AddLevel(FunctionId function);

  Model& model_;
  FrameMaker make_frame_;
  std::vector<Place> places_;  // By frame.
  std::vector<FrameId> levels_;
  std::vector<FrameId> made_;  // By function.
};

}  // namespace tracemill
