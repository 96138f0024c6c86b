#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "readers/art/call_stack.h"
#include "readers/art/record_decoder.h"

namespace tracemill::art {

// The first pass over the records. It finds the calls that began before the trace did, so that the
// second can open them first and nothing has to be held back.
class Survey {
 public:
  struct ThreadFacts {
    uint32_t id = 0;
    std::vector<uint64_t> early_methods;  // Innermost first.
    CallStack stack;
    uint64_t record_count = 0;
    uint64_t first_time = 0;
    bool opens_with_stack = false;
  };

  struct Totals {
    uint64_t records = 0;
    uint64_t exits_without_entry = 0;
    uint64_t lost_exits = 0;
    uint64_t ignored_exits = 0;
  };

  Status Add(const Run& run);

  // In order of first record.
  const std::vector<ThreadFacts>& threads() const { return threads_; }
  const Totals& totals() const { return totals_; }

  // Whether the records were made by comparing sampled stacks. No flag in the file says so.
  bool LooksSampled(const Findings& findings) const;

  bool EveryThreadStartsAtZero() const;

 private:
  void NoteSignsOfSampling(ThreadFacts& thread, std::span<const Record> records);

  std::vector<ThreadFacts> threads_;
  absl::flat_hash_map<uint32_t, uint32_t> indexes_;
  Totals totals_;
  uint64_t pairs_compared_ = 0;
  uint64_t pairs_at_one_time_ = 0;
};

}  // namespace tracemill::art
