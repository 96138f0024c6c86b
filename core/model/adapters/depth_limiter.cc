#include "model/adapters/depth_limiter.h"

#include "model/adapters/slice_actions.h"

namespace tracemill {

void DepthLimiter::OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) {
  uint64_t left_out = 0;
  size_t run_begin = 0;
  for (size_t index = 0; index < events.size(); ++index) {
    uint64_t& depth = depths_[events[index].thread];
    const uint64_t enters = IsEnter(events[index].action) ? 1 : 0;
    const uint64_t level = depth + enters;
    depth = level + enters - 1;
    if (level <= kMaxDepth) [[likely]]
      continue;
    if (run_begin < index) next_.OnSlices(info, events.subspan(run_begin, index - run_begin));
    run_begin = index + 1;
    left_out += enters;
  }
  if (run_begin < events.size()) next_.OnSlices(info, events.subspan(run_begin));
  if (left_out > 0) diagnostics_.Add(kTooDeep, {.count = left_out});
}

}  // namespace tracemill
