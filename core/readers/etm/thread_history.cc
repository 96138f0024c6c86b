#include "readers/etm/thread_history.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace tracemill::etm {
namespace {

template <typename Version>
const Version& VersionAt(const std::vector<Version>& versions, uint32_t moment) {
  const auto later = std::ranges::upper_bound(versions, moment, {}, &Version::moment);
  return later == versions.begin() ? *later : *(later - 1);
}

}  // namespace

void ThreadHistory::Apply(const perf::Record& record) {
  using enum perf::RecordType;
  tasks_.Apply(record);
  if (record.type == kFork) {
    changed_tids_.insert(ReadField<int32_t>(record.body, 8));
  } else if (record.type == kComm || record.type == kMmap || record.type == kMmap2) {
    changed_tids_.insert(ReadField<int32_t>(record.body, 4));
  } else if (record.type == kItraceStart) {
    // It may be all that tells of a thread's process.
    const auto tid = ReadField<int32_t>(record.body, 4);
    if (tasks_.FindTask(tid) != nullptr) return;
    tasks_.TaskOf(ReadField<int32_t>(record.body, 0), tid);
    changed_tids_.insert(tid);
  }
}

void ThreadHistory::Mark(uint32_t moment) {
  for (const int32_t tid : std::exchange(changed_tids_, {})) {
    const perf::Task* const task = tasks_.FindTask(tid);
    if (task == nullptr) continue;
    const perf::Process& process = *task->process;
    by_tid_[tid].push_back({moment, process.pid, task->name});
    std::vector<ProcessVersion>& versions = by_pid_[process.pid];
    if (versions.empty() || versions.back().moment != moment) versions.push_back({moment, process});
  }
}

std::optional<ThreadHistory::State> ThreadHistory::Find(int32_t tid, uint32_t moment) const {
  const auto found = by_tid_.find(tid);
  if (found == by_tid_.end()) return std::nullopt;
  const TaskVersion& task = VersionAt(found->second, moment);
  const perf::Process& process =
      VersionAt(by_pid_.at(task.pid), std::max(moment, task.moment)).process;
  return State{.thread = {.pid = task.pid,
                          .tid = tid,
                          .name = task.name == StringId::kEmpty ? process.name : task.name,
                          .process_name = process.name},
               .maps = process.maps.get(),
               .generation = process.generation};
}

}  // namespace tracemill::etm
