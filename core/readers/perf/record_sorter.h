#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/scratch.h"
#include "model/events/merge_heap.h"
#include "readers/perf/record.h"

namespace tracemill::perf {

// Puts records in time order, stably. It sorts a block at a time and merges the blocks; when they
// outgrow its budget, it merges them into a run in scratch storage.
class RecordSorter {
 public:
  // Two rounds of a recorder with large buffers fit.
  static constexpr size_t kDefaultMemoryBudget = size_t{96} << 20;

  explicit RecordSorter(Scratch& scratch, size_t memory_budget = kDefaultMemoryBudget);
  ~RecordSorter();

  // Copies the record, whose body has at most a 96th of the budget. After a Release, call Next
  // until it is false first.
  void Add(const Record& record, Nanoseconds time);

  // Lets Next give the records so far that are no later than `time`.
  void Release(Nanoseconds time);

  // False if no released record is left. The record lasts until the next call.
  bool Next(Record& record);

  // Of the records that it holds.
  uint64_t held_bytes() const { return held_bytes_; }

 private:
  class Run;
  class Block;
  class SpilledRun;

  // Runs, as a heap by the time of their next record and then by age.
  class Merger {
   public:
    bool empty() const { return heap_.empty(); }
    Nanoseconds time() const { return heap_.first_time(); }
    Run& top() const { return *runs_[heap_.first()].run; }
    void Add(std::unique_ptr<Run> run, uint64_t age);
    // Moves past the top's record. Returns the run if that was its last.
    std::unique_ptr<Run> Advance();

   private:
    struct Held {
      std::unique_ptr<Run> run;
      uint64_t age = 0;
    };
    MergeHeap heap_;
    std::vector<Held> runs_;
    std::vector<uint32_t> free_places_;  // In `runs_`.
  };

  void Seal();
  void Spill();
  void Retire(std::unique_ptr<Run> run);

  Scratch& scratch_;
  // One piece, so that a writer's large tables can take its place afterwards.
  std::unique_ptr<std::byte[]> arena_;
  std::unique_ptr<Block> open_;
  Merger blocks_;
  Merger spilled_;  // Older than all blocks.
  // The last was used last: fresh memory costs more than copying.
  std::vector<MutableBytes> spare_;
  Merger* given_from_ = nullptr;  // Whose top record Next gave last.
  std::optional<Nanoseconds> released_;
  uint64_t held_bytes_ = 0;
  uint64_t run_count_ = 0;
};

}  // namespace tracemill::perf
