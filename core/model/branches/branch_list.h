#pragma once

#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/branches/branch_stream.h"
#include "model/branches/lbr_table.h"
#include "model/branches/sequence_table.h"
#include "model/context.h"

namespace tracemill {

// Merges the branch lists of all of a job's inputs, in memory that only the result takes. What it
// gives is sorted, and does not depend on the order or the grouping of the inputs.
class BranchList final : public BranchSink {
 public:
  // A binary is listed once for each meaning that its addresses have in the inputs.
  struct File {
    std::string_view path;
    BuildId build_id;  // Of merged builds, the greatest.
    ListedFile listed;
    SequenceTable sequences;
  };

  explicit BranchList(Context& context) : context_(context) {}

  BranchForm form() const override { return BranchForm::kList; }
  ListedFileId IdOf(const ListedFile& listed) override;
  void OnSequences(ListedFileId file, std::span<const Sequence> batch) override;
  void OnLbrSample(LbrPlace ip, std::span<const LbrEntry> newest_first) override {
    lbr_samples_.Add(ip, newest_first);
  }

  bool empty() const { return !has_sequences_ && !is_lbr(); }
  bool is_lbr() const { return !lbr_samples_.empty(); }

  // Call it once, after the last input.
  Status Close();
  // Call it after the last sequence was taken.
  void WarnOfSaturation();

  // After Close: those that have data. The files of the samples' places count these from 1.
  std::vector<File>& files() { return files_; }
  const LbrTable& lbr_samples() const { return lbr_samples_; }

 private:
  struct Key {
    std::string_view path;
    BuildId build_id;  // None if builds are merged.
    uint64_t kernel_start = 0;
    bool starts_at_head = false;
    bool has_file_offsets = false;

    auto operator<=>(const Key&) const = default;
  };

  Context& context_;
  std::map<Key, ListedFileId> ids_;
  std::vector<File> files_ = std::vector<File>(1);  // By id, until Close.
  bool has_sequences_ = false;
  LbrTable lbr_samples_;
};

}  // namespace tracemill
