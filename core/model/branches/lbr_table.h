#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/paged_vector.h"
#include "model/branches/jump_hash.h"

namespace tracemill {

// Holds LBR samples, at four bytes an entry. Their places have a file, and no binary.
class LbrTable {
 public:
  void Add(LbrPlace ip, std::span<const LbrEntry> newest_first);

  size_t size() const { return samples_.size(); }
  size_t entry_count() const { return ids_.size(); }

  // By ListedFileId, of which there are `count`.
  std::vector<bool> FilesInUse(size_t count) const;

  // Gives each file its new number, and sorts the samples. Call it once, after the last Add.
  void Sort(std::span<const ListedFileId> numbers);

  // Refills `newest_first`, and returns where the sample fell.
  LbrPlace SampleAt(size_t index, std::vector<LbrEntry>& newest_first) const;

 private:
  // A stretch of `ids_`. The first is of an entry that stands for the IP.
  struct Sample {
    uint32_t begin;
    uint32_t end;
  };

  void Append(LbrEntry entry);

  absl::flat_hash_map<LbrEntry, uint32_t, JumpHash> ids_by_entry_;
  std::vector<LbrEntry> entries_;  // By id.
  PagedVector<uint32_t> ids_;
  std::vector<Sample> samples_;
};

}  // namespace tracemill
