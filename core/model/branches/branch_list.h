#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "model/branches/branch_stream.h"
#include "model/context.h"

namespace tracemill {

// Merges the branch lists of all of a job's inputs, in memory that only the result takes. What it
// gives is sorted, and does not depend on the order or the grouping of the inputs.
class BranchList final : public BranchSink {
 public:
  struct Key {
    std::string_view path;
    BuildId build_id;  // None if builds are merged.
    uint64_t kernel_start = 0;
    bool has_file_offsets = false;

    auto operator<=>(const Key&) const = default;
  };

  class EtmBinary {
   public:
    BuildId build_id;  // Of merged builds, the greatest.
    CodeKind kind = CodeKind::kElf;

    // By address, then by length, then by bits. Valid until the list is added to.
    std::vector<Sequence> Sorted() const;

   private:
    friend class BranchList;
    absl::flat_hash_map<std::tuple<uint64_t, uint32_t, std::string>, uint64_t> counts_;
  };

  struct LbrFile {
    std::string_view path;
    BuildId build_id;
    bool has_file_offsets = false;
  };

  // After Close, its places' binaries are no ids, but count lbr_files() from 1.
  struct LbrSample {
    LbrPlace ip;
    std::vector<LbrEntry> entries;
  };

  explicit BranchList(Context& context) : context_(context) {}

  BranchForm form() const override { return BranchForm::kList; }
  void OnSequences(const SequenceOwner& owner, std::span<const Sequence> batch) override;
  void OnLbrSample(LbrPlace ip, std::span<const LbrEntry> newest_first) override;

  bool empty() const { return etm_binaries_.empty() && lbr_samples_.empty(); }

  // Call it once, after the last input.
  Status Close();

  const std::map<Key, EtmBinary>& etm_binaries() const { return etm_binaries_; }
  const std::vector<LbrFile>& lbr_files() const { return lbr_files_; }
  const std::vector<LbrSample>& lbr_samples() const { return lbr_samples_; }

 private:
  Key KeyOf(BinaryId binary, uint64_t kernel_start) const;
  void NumberLbrFiles();

  Context& context_;
  std::map<Key, EtmBinary> etm_binaries_;
  std::tuple<BinaryId, CodeKind, uint64_t, bool> last_owner_;
  EtmBinary* last_binary_ = nullptr;
  bool is_saturated_ = false;
  std::vector<LbrFile> lbr_files_;
  std::vector<LbrSample> lbr_samples_;
};

}  // namespace tracemill
