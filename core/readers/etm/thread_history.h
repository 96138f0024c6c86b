#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "readers/perf/task_table.h"

namespace tracemill::etm {

// The threads and their maps as they stood at each AUX block, so that blocks can be decoded in any
// order. It keeps only what changes.
class ThreadHistory {
 public:
  struct State {
    Thread thread;
    const perf::MapTable* maps;
    uint32_t generation;
  };

  explicit ThreadHistory(perf::TaskTable& tasks) : tasks_(tasks) {}

  void Apply(const perf::Record& record);
  // The records so far hold for this moment and the later ones. Moments rise.
  void Mark(uint32_t moment);

  // For a moment before the thread's first record, its first state.
  std::optional<State> Find(int32_t tid, uint32_t moment) const;

 private:
  struct TaskVersion {
    uint32_t moment;
    int32_t pid;
    StringId name;
  };
  struct ProcessVersion {
    uint32_t moment;
    perf::Process process;
  };

  perf::TaskTable& tasks_;
  absl::flat_hash_set<int32_t> changed_tids_;
  absl::flat_hash_map<int32_t, std::vector<TaskVersion>> by_tid_;
  absl::flat_hash_map<int32_t, std::vector<ProcessVersion>> by_pid_;
};

}  // namespace tracemill::etm
