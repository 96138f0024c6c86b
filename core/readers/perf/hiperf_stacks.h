#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "readers/perf/recording.h"
#include "readers/perf/sample_record.h"

namespace tracemill::perf {

// The call chains that `hiperf record --dedup_stack` moves out of its samples, as one tree for each
// process.
class HiperfStacks {
 public:
  explicit HiperfStacks(const Recording& recording);

  // The sample's own chain, or else the one that it refers to. That lasts until the next call.
  Words ChainOf(const SampleRecord& sample) {
    return nodes_.empty() || !sample.callchain.empty() ? sample.callchain : Restore(sample);
  }

 private:
  Words Restore(const SampleRecord& sample);

  absl::flat_hash_map<std::pair<int32_t, uint32_t>, uint64_t> nodes_;  // By pid and index.
  std::vector<uint64_t> chain_;
};

}  // namespace tracemill::perf
