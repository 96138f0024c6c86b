#pragma once

#include <vector>

#include "model/adapters/tracks.h"
#include "model/streams.h"
#include "writers/fxt/fxt_encoder.h"

namespace tracemill {

// Writes each slice as a begin and an end. Complete events are smaller, but nest wrongly at ties.
class FxtSlices final : public SliceSink {
 public:
  FxtSlices(FxtEncoder& encoder, Model& model);

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override;

 private:
  StringId NameOf(FrameId frame) {
    const bool is_known = Raw(frame) < names_.size() && names_[Raw(frame)] != StringId::kEmpty;
    return is_known ? names_[Raw(frame)] : FindName(frame);
  }
  StringId FindName(FrameId frame);

  void Begin(const SliceEvent& event);
  void End(const SliceEvent& event, StringId effort_name, uint64_t effort);

  FxtEncoder& encoder_;
  Model& model_;
  StringId cpu_time_name_;
  StringId instructions_name_;
  StringId begun_earlier_name_;
  StringId unfinished_name_;

  FxtThread thread_;
  std::vector<StringId> names_;                   // By frame.
  PerTrack<std::vector<uint64_t>> open_efforts_;  // At the begin of each open slice.
};

}  // namespace tracemill
