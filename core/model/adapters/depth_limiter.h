#pragma once

#include "model/adapters/tracks.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

// Leaves out the slices that nest deeper than Perfetto can show, and tells the user. A writer for
// Perfetto puts it before its own sink. It holds nothing back, so it needs no flush.
class DepthLimiter final : public SliceSink {
 public:
  static constexpr uint32_t kMaxDepth = 512;
  static constexpr Problem kTooDeep{
      .id = "timeline.too-deep",
      .severity = Severity::kWarning,
      .text = "slices nested more than 512 deep were left out, since Perfetto takes no more",
      .remedy = "Convert to pprof to see deeper stacks."};

  DepthLimiter(Context& context, SliceSink& next)
      : diagnostics_(context.diagnostics), next_(next), depths_(context.model) {}

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override;

 private:
  Diagnostics& diagnostics_;
  SliceSink& next_;
  PerTrack<uint64_t> depths_;
};

}  // namespace tracemill
