#pragma once

#include <vector>

#include "base/error.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill::perf {

// Counts the samples on their way out, for the summary and for the list of binaries.
class SampleTally final : public SampleSink {
 public:
  // `next` may be null.
  SampleTally(Context& context, Summary& summary, SampleSink* next)
      : context_(context), summary_(summary), next_(next) {}

  void OnSamples(std::span<const Sample> samples) override;

  // Keeps those of the summary's events that had samples. An Empty error if none had.
  Status Finish();

 private:
  void ReportEvents();
  void ReportThreads();
  void ReportBinaries();

  Context& context_;
  Summary& summary_;
  SampleSink* next_;
  uint64_t total_ = 0;
  std::vector<uint64_t> by_event_;
  std::vector<uint64_t> by_thread_;
  std::vector<uint64_t> by_leaf_;
};

}  // namespace tracemill::perf
