#include "model/events/thread_directory.h"

#include "model/events/mark.h"
#include "model/events/scheduling.h"

namespace tracemill {

bool ThreadDirectory::LearnMore(const TraceEvent& event) {
  const Thread& thread = model_.threads[event.thread];
  Known& known = by_tid_[thread.tid];
  if (thread.pid != 0) known.pid = thread.pid;
  if (thread.name != StringId::kEmpty) known.name = thread.name;
  if (IsWhole(thread)) {
    is_whole_.resize(model_.threads.size());
    is_whole_[Raw(event.thread)] = 1;
    return true;
  }
  // Only for want of a tgid: in a container, a mark's pid is not the kernel's.
  if (known.pid == 0 && event.is_mark) {
    if (IsBegin(event.body) || IsEnd(event.body)) known.pid = ParseMark(event.body).pid;
  }
  if (known.name != StringId::kEmpty) return false;
  if (const auto change = ParseContextSwitch(event)) {
    for (const Task& task : {change->previous, change->next}) {
      if (task.tid == thread.tid) known.name = model_.strings.Intern(task.name);
    }
  }
  return false;
}

ThreadId ThreadDirectory::Complete(Thread thread) {
  if (const auto known = by_tid_.find(thread.tid); known != by_tid_.end()) {
    if (thread.pid == 0) thread.pid = known->second.pid;
    // Another process under the same tid is another thread, with a name of its own.
    const bool is_same = thread.pid == known->second.pid;
    if (is_same && known->second.name != StringId::kEmpty) thread.name = known->second.name;
  }
  if (thread.pid == 0) thread.pid = thread.tid;
  if (const auto main = by_tid_.find(thread.pid);
      main != by_tid_.end() && main->second.name != StringId::kEmpty) {
    thread.process_name = main->second.name;
  }
  return model_.threads.Intern(thread);
}

ThreadId ThreadDirectory::ResolveNew(ThreadId thread) {
  if (Raw(thread) >= resolved_.size()) resolved_.resize(model_.threads.size());
  return resolved_[Raw(thread)] = Complete(model_.threads[thread]);
}

ThreadId ThreadDirectory::Resolve(int32_t tid, std::string_view name) {
  return Complete({.tid = tid, .name = model_.strings.Intern(name)});
}

}  // namespace tracemill
