#include "model/adapters/frame_functions.h"

namespace tracemill {

void FrameFunctions::Add(FrameId frame) {
  if (Raw(frame) >= places_.size()) places_.resize(model_.frames.size());
  const auto first = static_cast<uint32_t>(levels_.size());
  AddLevel(model_.FunctionOf(frame));
  for (size_t line = model_.frames[frame].lines.size(); line > 1; --line) {
    AddLevel(model_.frames[frame].lines[line - 2].function);
  }
  places_[Raw(frame)] = {.first = first, .count = static_cast<uint32_t>(levels_.size()) - first};
}

void FrameFunctions::AddLevel(FunctionId function) {
  if (Raw(function) >= made_.size()) made_.resize(model_.functions.size());
  FrameId& frame = made_[Raw(function)];
  if (frame == FrameId::kNone) frame = make_frame_(model_, function);
  levels_.push_back(frame);
}

}  // namespace tracemill
