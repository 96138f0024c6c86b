#pragma once

#include <map>

#include "model/branches/branch_stream.h"

namespace tracemill {

// Adds up the counts of all of a job's inputs, in memory that only distinct entries take.
class BranchCounts final : public BranchSink {
 public:
  explicit BranchCounts(BranchForm form = BranchForm::kNamedCounts) : form_(form) {}

  BranchForm form() const override { return form_; }
  void OnCounts(BinaryCounts counts) override;

  // Each table is sorted by address, and has each entry once. No binary is without entries.
  const std::map<BinaryId, BinaryCounts>& binaries() const { return binaries_; }

  // Whether any count has reached kMaxBranchCount.
  bool is_saturated() const { return is_saturated_; }

 private:
  template <typename Entry>
  void Merge(std::vector<Entry>& total, std::vector<Entry>& added);

  BranchForm form_;
  std::map<BinaryId, BinaryCounts> binaries_;
  bool is_saturated_ = false;
};

}  // namespace tracemill
