#pragma once

#include "base/diagnostics.h"
#include "readers/perf/recording.h"

namespace tracemill::perf {

inline constexpr Problem kLostSamples{"perf.lost-samples", Severity::kWarning,
                                      "samples were lost while recording",
                                      "Record at a lower frequency, or with larger buffers (-m)."};

// Counts what the kernel and the recorder say that they dropped.
class Losses {
 public:
  // Takes LOST and LOST_SAMPLES.
  void Apply(const Record& record);

  void Report(const Recording& recording, Diagnostics& diagnostics) const;

 private:
  uint64_t records_ = 0;
  uint64_t samples_ = 0;
};

}  // namespace tracemill::perf
