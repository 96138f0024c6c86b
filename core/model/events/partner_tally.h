#pragma once

#include "absl/container/flat_hash_map.h"
#include "base/diagnostics.h"
#include "model/events/async_pairs.h"
#include "model/events/event_stream.h"

namespace tracemill {

// Counts the marks that have no partner.
class PartnerTally {
 public:
  void Add(const TraceEvent& mark, int32_t tid);
  void Report(Diagnostics& diagnostics) const;

 private:
  absl::flat_hash_map<int32_t, uint64_t> depths_;
  AsyncPairs async_;
  uint64_t stray_ends_ = 0;
  uint64_t stray_finishes_ = 0;
  uint64_t ignored_starts_ = 0;
};

}  // namespace tracemill
