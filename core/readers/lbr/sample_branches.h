#pragma once

#include <memory>
#include <vector>

#include "readers/lbr/lbr_counter.h"
#include "readers/perf/address_cache.h"
#include "readers/perf/binary_table.h"
#include "readers/perf/sample_record.h"
#include "readers/reader.h"

namespace tracemill::lbr {

// Takes the branch stacks (LBR, BRBE) out of a recording's samples, beside the reader of those.
class SampleBranches {
 public:
  // Notes in the summary whether the recording has branch stacks. Null unless it has, and they are
  // wanted.
  static Result<std::unique_ptr<SampleBranches>> Create(const ReaderSetup& setup,
                                                        const perf::Recording& recording,
                                                        perf::TaskTable& tasks,
                                                        perf::BinaryTable& binaries);

  // Whether the samples themselves are not wanted.
  bool is_alone() const { return setup_.out.samples == nullptr; }

  void Add(const perf::SampleRecord& sample);
  Status Finish();

 private:
  SampleBranches(const ReaderSetup& setup, etm::Coverage coverage, perf::TaskTable& tasks,
                 perf::BinaryTable& binaries)
      : setup_(setup),
        tasks_(tasks),
        binaries_(binaries),
        coverage_(std::move(coverage)),
        counter_(setup.context.model, coverage_, *setup.out.branches) {}

  LbrPlace PlaceOf(const perf::Process& process, RuntimeAddress address);

  ReaderSetup setup_;
  perf::TaskTable& tasks_;
  perf::BinaryTable& binaries_;
  etm::Coverage coverage_;
  LbrCounter counter_;
  perf::AddressCache<LbrPlace> places_;
  std::vector<LbrEntry> entries_;
  bool has_entries_ = false;
};

}  // namespace tracemill::lbr
