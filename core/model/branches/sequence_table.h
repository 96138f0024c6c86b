#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "base/word_hash.h"
#include "model/branches/branch_stream.h"

namespace tracemill {

// Adds up the ETM sequences of one binary.
//
// Lists group their sequences by address, so each address has an array. A short one is scanned, and
// a long one kept sorted. Our own lists are sorted, so the next sequence is mostly the next entry.
class SequenceTable {
 public:
  SequenceTable() = default;
  SequenceTable(SequenceTable&&) = default;  // Its entries point into it, so it is not copied.

  void Add(std::span<const Sequence> batch);

  bool empty() const { return starts_.empty(); }
  // Whether a count has reached kMaxBranchCount, in what SequencesAt has given so far.
  bool is_saturated() const { return is_saturated_; }

  std::vector<uint64_t> SortedAddresses() const;
  // Refills `sequences`, by length and then by bits. Spare bits are 0. Valid until the next Add.
  void SequencesAt(uint64_t address, std::vector<Sequence>& sequences);

 private:
  struct Entry {
    uint64_t word = 0;  // The first 64 outcomes.
    uint64_t count = 0;
    uint32_t bit_count = 0;
    const std::string* long_bits = nullptr;  // All the outcomes, if there are more.

    bool HasBitsOf(const Entry& other) const {
      return word == other.word && bit_count == other.bit_count && long_bits == other.long_bits;
    }
    bool operator<(const Entry& other) const;
  };
  struct Start {
    std::vector<Entry> entries;
    size_t sorted = 0;  // Those after this many are in any order, and in a long array may repeat.

    size_t Find(const Entry& entry) const;  // The number of entries, if it is not found.
    void Add(const Entry& entry, size_t& guess);
    void Sort();
  };

  struct AddressHash {
    size_t operator()(uint64_t address) const { return HashWords(address, 0); }
  };

  Entry EntryOf(const Sequence& sequence);

  absl::flat_hash_map<uint64_t, Start, AddressHash> starts_;
  absl::node_hash_set<std::string> long_bits_;
  std::string scratch_;
  bool is_saturated_ = false;
};

}  // namespace tracemill
