#include "readers/perf/task_table.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/byte_reader.h"
#include "model/program_path.h"

namespace tracemill::perf {
namespace {

using Role = MappedFile::Role;

constexpr uint64_t kLastAddress = std::numeric_limits<uint64_t>::max();

constexpr Problem kShortRecords{
    "perf.short-records", Severity::kWarning,
    "records of threads and maps are shorter than their fields and were skipped", ""};
constexpr Problem kTooManyMaps{"perf.too-many-maps", Severity::kWarning,
                               "maps past the limit of 8,000,000 were left out",
                               "Record fewer processes."};

bool IsAnonymous(std::string_view path) {
  constexpr auto kPrefixes =
      std::to_array<std::string_view>({"//anon", "[anon", "[heap", "[stack", "/anon_hugepage",
                                       "/dev/zero", "/dev/ashmem", "/SYSV"});
  return path.empty() ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return path.starts_with(prefix); });
}

bool MapsAProgram(const Map& map) {
  return map.is_executable && !map.is_jit && map.file->role == Role::kUser &&
         LooksLikeAProgram(map.file->path);
}

}  // namespace

TaskTable::TaskTable(Model& model, Diagnostics& diagnostics)
    : model_(model),
      diagnostics_(diagnostics),
      kernel_(&Keep({.length = kLastAddress, .path = kKernelPath}, Role::kKernel)) {}

void TaskTable::Apply(const Record& record) {
  const auto apply = [this](const auto& parsed) {
    if (parsed) Apply(*parsed);
    return parsed.has_value();
  };
  bool is_whole = true;
  switch (record.type) {
    case RecordType::kMmap:
    case RecordType::kMmap2:
      is_whole = apply(ParseMap(record));
      break;
    case RecordType::kComm:
      is_whole = apply(ParseComm(record));
      break;
    case RecordType::kFork:
      is_whole = apply(ParseFork(record));
      break;
    case RecordType::kKsymbol:
      is_whole = ApplyKernelFunction(record);
      break;
    default:
      break;
  }
  if (!is_whole) diagnostics_.Add(kShortRecords, {.at = record.offset});
}

Task* TaskTable::FindTask(int32_t tid) {
  const auto found = tasks_.find(tid);
  return found == tasks_.end() ? nullptr : &found->second;
}

ThreadId TaskTable::ThreadOf(Task& task) {
  const Process& process = *task.process;
  if (task.thread == ThreadId::kNone || task.thread_process_name != process.name) {
    task.thread_process_name = process.name;
    task.thread =
        model_.threads.Intern({.pid = process.pid,
                               .tid = task.tid,
                               .name = task.name == StringId::kEmpty ? process.name : task.name,
                               .process_name = process.name});
  }
  return task.thread;
}

const Map& TaskTable::FindKernelMap(RuntimeAddress address) const {
  const Map* const module = modules_.Find(address);
  return module != nullptr ? *module : *kernel_;
}

Task& TaskTable::FindOrAdd(int32_t pid, int32_t tid) {
  Task& task = tasks_[tid];
  if (task.process == nullptr || task.process->pid != pid) {
    Process& process = ProcessOf(pid);
    task = {.tid = tid, .name = process.name, .process = &process};
  }
  return task;
}

Process& TaskTable::ProcessOf(int32_t pid) {
  const auto [entry, is_new] = processes_.try_emplace(pid);
  Process& process = entry->second;
  if (is_new) {
    process.pid = pid;
    if (pid == 0) process.name = model_.strings.Intern("swapper");
    SetMaps(process, no_maps_);
  }
  return process;
}

void TaskTable::SetMaps(Process& process, std::shared_ptr<const MapTable> maps) {
  Replace(process, process.maps, std::move(maps));
}

void TaskTable::Replace(Process& process, std::shared_ptr<const MapTable>& held,
                        std::shared_ptr<const MapTable> maps) {
  if (held.use_count() == 1) map_count_ -= std::min(map_count_, held->size());
  held = std::move(maps);
  process.generation = ++last_generation_;
}

const Map& TaskTable::Keep(const MapRecord& record, Role role) {
  const MappedFile& file = *files_.insert({std::string(record.path), record.build_id, role}).first;
  const uint64_t length = std::min(record.length, kLastAddress - Raw(record.start));
  return *maps_
              .insert({.start = record.start,
                       .limit = record.start + length,
                       .page_offset = record.page_offset,
                       .file = &file,
                       .is_executable = record.is_executable,
                       .is_jit = record.is_jit})
              .first;
}

bool TaskTable::ApplyKernelFunction(const Record& record) {
  ByteReader in(record.body);
  MapRecord function{.start = in.Read<RuntimeAddress>(), .length = in.Read<uint32_t>()};
  in.Skip(sizeof(uint16_t));
  const bool is_removed = (in.Read<uint16_t>() & 1) != 0;
  function.path = in.ReadCString();
  if (!in.ok() || is_removed) return in.ok();
  if (const Map& map = Keep(function, Role::kKernelFunction); map.start < map.limit) {
    modules_.Add(map);
    kernel_generation_ = ++last_generation_;
  }
  return true;
}

void TaskTable::ApplyKernelMap(const MapRecord& record) {
  kernel_generation_ = ++last_generation_;
  if (!record.path.starts_with(kKernelPath)) {
    if (const Map& map = Keep(record, Role::kModule); map.start < map.limit) modules_.Add(map);
  } else if (kernel_->start == RuntimeAddress{} && Raw(record.start) != kLastAddress) {
    // Recorders write nonsense for its length.
    stated_kernel_length_ = record.length;
    MapRecord kernel = record;
    kernel.length = kLastAddress;
    kernel_ = &Keep(kernel, Role::kKernel);
  }
}

void TaskTable::Apply(const MapRecord& record) {
  if (record.is_kernel) {
    ApplyKernelMap(record);
    return;
  }
  const Map& map = Keep(record, IsAnonymous(record.path) ? Role::kAnonymous : Role::kUser);
  if (map.start == map.limit) return;
  Process& process = *TaskOf(record.pid, record.tid).process;
  const size_t copied = process.maps.use_count() > 1 ? process.maps->size() : 0;
  if (map_count_ + copied >= kMaxMaps) {
    diagnostics_.Add(kTooManyMaps);
    SetMaps(process, no_maps_);  // Stale maps would give wrong names.
    return;
  }
  if (process.maps.use_count() > 1) process.maps = std::make_shared<MapTable>(*process.maps);
  const size_t before = process.maps->size();
  std::const_pointer_cast<MapTable>(process.maps)->Add(map);
  map_count_ += copied + process.maps->size() - before;
  process.generation = ++last_generation_;
  if (process.program == nullptr && MapsAProgram(map)) process.program = &map;
}

void TaskTable::Apply(const CommRecord& record) {
  Task& task = TaskOf(record.pid, record.tid);
  task.name = model_.strings.Intern(record.name);
  task.thread = ThreadId::kNone;
  if (record.pid == record.tid) task.process->name = task.name;
  if (record.is_exec) {
    Replace(*task.process, task.process->maps_before_exec, task.process->maps);
    SetMaps(*task.process, no_maps_);
    task.process->program = nullptr;
  }
}

void TaskTable::Apply(const ForkRecord& record) {
  if (record.tid == record.parent_tid) return;
  const Task parent = TaskOf(record.parent_pid, record.parent_tid);
  Task& child = TaskOf(record.pid, record.tid);
  child.name = parent.name;
  child.thread = ThreadId::kNone;
  if (record.pid == record.parent_pid || record.pid != record.tid) return;
  child.process->name = parent.name;
  LeaveExec(*child.process);
  if (record.is_synthesized) return;
  child.process->program = parent.process->program;
  SetMaps(*child.process, parent.process->maps);
}

}  // namespace tracemill::perf
