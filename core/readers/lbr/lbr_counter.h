#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/branches/jump_hash.h"
#include "readers/etm/coverage.h"

namespace tracemill::lbr {

// Gives LBR samples to a sink in the form that it asks for.
class LbrCounter {
 public:
  // A longer way between two entries is taken for one with entries lost.
  static constexpr uint64_t kMaxRangeSize = uint64_t{1} << 20;

  LbrCounter(Model& model, etm::Coverage& coverage, BranchSink& sink)
      : model_(model), coverage_(coverage), sink_(sink) {}

  // A binary with no image is counted as missing. The image must outlive this.
  void SetImage(BinaryId binary, BinaryImage* image) { TablesOf(binary).image = image; }

  // Binaries that the options leave out become kNone.
  void Add(LbrPlace ip, std::span<LbrEntry> newest_first);
  void Finish();

 private:
  using AddressPair = std::pair<ElfAddress, ElfAddress>;

  struct Tables {
    BinaryImage* image = nullptr;
    uint64_t branches = 0;
    absl::flat_hash_map<AddressPair, uint64_t, JumpHash> ranges;
    absl::flat_hash_map<ElfAddress, uint64_t> addresses;
    absl::flat_hash_map<AddressPair, uint64_t, JumpHash> jumps;
  };

  Tables& TablesOf(BinaryId binary) {
    if (Raw(binary) >= binaries_.size()) [[unlikely]]
      binaries_.resize(Raw(binary) + 1);
    return binaries_[Raw(binary)];
  }
  void Count(LbrPlace ip, std::span<const LbrEntry> newest_first);
  BinaryCounts CountsOf(BinaryId binary, const Tables& tables);

  Model& model_;
  etm::Coverage& coverage_;
  BranchSink& sink_;
  std::vector<Tables> binaries_;  // By id.
};

}  // namespace tracemill::lbr
