#pragma once

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/context.h"
#include "readers/perf/recording.h"
#include "readers/perf/sample_record.h"

namespace tracemill::perf {

// Says which events a sample record counts, and how much of each.
class EventWeigher {
 public:
  EventWeigher(const Recording& recording, Context& context, Summary& summary)
      : recording_(recording), context_(context), summary_(summary) {}

  // Refills `samples`, all but their stacks.
  void Weigh(const SampleRecord& record, std::vector<Sample>& samples);

 private:
  EventId EventOf(const Attr& attr);
  void ListEvents();
  void AddCounters(const SampleRecord& record, Sample sample, std::vector<Sample>& samples);

  const Recording& recording_;
  Context& context_;
  Summary& summary_;
  std::vector<EventId> events_;                                         // By attr.
  absl::flat_hash_map<std::pair<uint64_t, int32_t>, uint64_t> totals_;  // By id and tid.
};

}  // namespace tracemill::perf
