#pragma once

#include "base/diagnostics.h"
#include "model/events/async_pairs.h"
#include "model/events/event_stream.h"
#include "model/events/tid_map.h"

namespace tracemill {

// Counts the marks that have no partner.
class PartnerTally {
 public:
  void AddBegin(int32_t tid) { ++depths_[tid]; }
  void AddEnd(int32_t tid) {
    uint64_t& depth = depths_[tid];
    depth == 0 ? ++stray_ends_ : --depth;
  }
  void AddOther(const TraceEvent& mark);
  void Report(Diagnostics& diagnostics) const;

 private:
  TidMap<uint64_t> depths_;
  AsyncPairs async_;
  uint64_t stray_ends_ = 0;
  uint64_t stray_finishes_ = 0;
  uint64_t ignored_starts_ = 0;
  uint64_t excess_starts_ = 0;  // Past the limit. Each is taken to own a finish with no start.
};

}  // namespace tracemill
