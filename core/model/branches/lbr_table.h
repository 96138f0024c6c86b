#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/branches/jump_hash.h"
#include "model/intern_table.h"

namespace tracemill {

// Counts how often each LBR sample came, at four bytes for each entry of a distinct one. Their
// places have a file, and no binary.
class LbrTable {
 public:
  void Add(LbrPlace ip, std::span<const LbrEntry> newest_first);

  bool empty() const { return entries_.empty(); }

  // By ListedFileId, of which there are `count`.
  std::vector<bool> FilesInUse(size_t count) const;

  // Gives each file its new number, and sorts the samples. Call it once, after the last Add, and
  // before those below.
  void Sort(std::span<const ListedFileId> numbers);

  // Of distinct samples.
  size_t size() const { return sorted_.size(); }

  // Refills `newest_first`, and returns where the sample fell.
  LbrPlace SampleAt(size_t index, std::vector<LbrEntry>& newest_first) const;
  uint64_t CountAt(size_t index) const { return sorted_[index].count; }

 private:
  enum class SampleId : uint32_t { kNone };

  struct Sample {
    std::vector<uint32_t> ids;  // The first is of an entry that stands for the IP.
    uint64_t count = 0;

    auto Key() const { return std::tie(ids); }
  };

  void Append(LbrEntry entry);

  absl::flat_hash_map<LbrEntry, uint32_t, JumpHash> ids_by_entry_;
  std::vector<LbrEntry> entries_;  // By id.
  Sample added_;
  InternTable<SampleId, Sample> samples_;
  std::vector<Sample> sorted_;
};

}  // namespace tracemill
