#pragma once

#include <cstring>

#include "base/types.h"
#include "readers/perf/attrs.h"
#include "readers/perf/record.h"

namespace tracemill::perf {

// An array of u64 within a record, at any alignment.
class Words {
 public:
  Words() = default;
  explicit Words(Bytes bytes) : bytes_(bytes) {}

  size_t size() const { return bytes_.size() / sizeof(uint64_t); }
  bool empty() const { return size() == 0; }
  Bytes bytes() const { return bytes_; }

  uint64_t operator[](size_t index) const {
    uint64_t word = 0;
    std::memcpy(&word, &bytes_[index * sizeof word], sizeof word);
    return word;
  }

 private:
  Bytes bytes_;
};

struct BranchEntry {
  RuntimeAddress from{};
  RuntimeAddress to{};
  uint64_t flags = 0;
};

// The latest branch comes first.
struct BranchStack {
  Words words;

  size_t size() const { return words.size() / 3; }
  BranchEntry operator[](size_t index) const {
    return {RuntimeAddress{words[index * 3]}, RuntimeAddress{words[index * 3 + 1]},
            words[index * 3 + 2]};
  }
};

// The running totals that a sample carries, one for each event of its group.
struct CounterValues {
  Words words;
  size_t stride = 1;
  size_t id_at = 0;  // Within a stride; 0 if there are no ids.

  size_t size() const { return words.size() / stride; }
  uint64_t total(size_t index) const { return words[index * stride]; }
  uint64_t id(size_t index) const { return id_at == 0 ? 0 : words[index * stride + id_at]; }
};

// A SAMPLE record. It points into the record's bytes.
struct SampleRecord {
  const Attr* attr = nullptr;
  CpuMode mode{};
  RuntimeAddress ip{};
  SampleId id;
  uint64_t period = 0;  // The attr's, if the sample has none.
  CounterValues counters;
  Words callchain;  // Innermost first, with its markers.
  BranchStack branches;
  bool is_32_bit = false;  // The process whose registers these are.
  Words user_registers;    // In the rising order of the attr's mask.
  Words server_pids;
  Bytes user_stack;  // The valid bytes, from the stack pointer up.
  Bytes rest;        // The fields after the stack, and whatever follows them.
};

// Refills `sample`. False if the record is shorter than its fields, or there is no attr.
bool ParseSample(const AttrTable& attrs, const Record& record, SampleRecord& sample);

}  // namespace tracemill::perf
