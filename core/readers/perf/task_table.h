#pragma once

#include <memory>
#include <string_view>

#include "absl/container/node_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "base/diagnostics.h"
#include "model/model.h"
#include "readers/perf/map_table.h"
#include "readers/perf/record.h"

namespace tracemill::perf {

// A copy is cheap, and keeps the maps as they stand.
struct Process {
  int32_t pid = 0;
  StringId name{};
  std::shared_ptr<const MapTable> maps;  // Never null.
  // Changes with the maps, and is never 0 nor that of another process or of the kernel: a cache
  // keyed by generation and address does not go stale.
  uint32_t generation = 0;
  const Map* program = nullptr;  // The first map that looks like its executable.
  // Until execve returns, the user frames under it are still those of the old program.
  std::shared_ptr<const MapTable> maps_before_exec;

  const Map* FindMap(RuntimeAddress address) const {
    const Map* const map = maps->Find(address);
    return map != nullptr || !maps_before_exec ? map : maps_before_exec->Find(address);
  }
};

struct Task {
  int32_t tid = 0;
  StringId name{};
  Process* process = nullptr;  // Never null.

  ThreadId thread{};  // What ThreadOf gave last, and under which process name.
  StringId thread_process_name{};
};

// The threads, processes and maps, as the records so far have left them. Nothing is forgotten at
// EXIT, as samples and trace can follow it. References to tasks and processes stay valid.
class TaskTable {
 public:
  // In all processes together. A forked process counts its parent's once it adds one of its own.
  static constexpr size_t kMaxMaps = 8'000'000;

  TaskTable(Model& model, Diagnostics& diagnostics);

  // Takes MMAP, MMAP2, KSYMBOL, COMM and FORK, and ignores the rest.
  void Apply(const Record& record);

  // A thread never announced is added, under its process's name.
  Task& TaskOf(int32_t pid, int32_t tid) {
    if (last_ != nullptr && last_->tid == tid && last_->process->pid == pid) return *last_;
    return *(last_ = &FindOrAdd(pid, tid));
  }

  Process& ProcessOf(int32_t pid);

  // Call it when a process is seen to run its own code.
  void LeaveExec(Process& process) {
    if (process.maps_before_exec) [[unlikely]]
      Replace(process, process.maps_before_exec, nullptr);
  }

  // Null if no record has named the tid.
  Task* FindTask(int32_t tid);

  // The model's thread, under the names that it has now.
  ThreadId ThreadOf(Task& task);

  // The module that holds the address, or else the kernel itself, whatever the address.
  const Map& FindKernelMap(RuntimeAddress address) const;
  const MapTable& modules() const { return modules_; }
  const Map& kernel() const { return *kernel_; }  // It starts at 0 if addresses were hidden.
  // As its record has it. Only later versions of Linux perf mean anything by it.
  uint64_t stated_kernel_length() const { return stated_kernel_length_; }
  uint32_t kernel_generation() const { return kernel_generation_; }

 private:
  Task& FindOrAdd(int32_t pid, int32_t tid);
  void SetMaps(Process& process, std::shared_ptr<const MapTable> maps);
  void Replace(Process& process, std::shared_ptr<const MapTable>& held,
               std::shared_ptr<const MapTable> maps);
  const Map& Keep(const MapRecord& record, MappedFile::Role role);
  bool ApplyKernelFunction(const Record& record);
  void ApplyKernelMap(const MapRecord& record);
  void Apply(const MapRecord& record);
  void Apply(const CommRecord& record);
  void Apply(const ForkRecord& record);

  Model& model_;
  Diagnostics& diagnostics_;
  absl::node_hash_set<MappedFile> files_;
  absl::node_hash_set<Map> maps_;
  absl::node_hash_map<int32_t, Process> processes_;
  absl::node_hash_map<int32_t, Task> tasks_;
  Task* last_ = nullptr;
  std::shared_ptr<const MapTable> no_maps_ = std::make_shared<MapTable>();
  size_t map_count_ = 0;
  MapTable modules_;
  const Map* kernel_;
  uint64_t stated_kernel_length_ = 0;
  uint32_t last_generation_ = 1;
  uint32_t kernel_generation_ = 1;
};

}  // namespace tracemill::perf
