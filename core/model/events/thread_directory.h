#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/events/event_stream.h"
#include "model/model.h"

namespace tracemill {

// Puts together what a trace says of each thread. A line may lack the name or the process, which
// other lines, marks and context switches give.
class ThreadDirectory {
 public:
  explicit ThreadDirectory(Model& model) : model_(model) {}

  // Returns whether the event's own thread has both its name and its process.
  bool Learn(const TraceEvent& event) {
    const uint32_t index = Raw(event.thread);
    return (index < is_whole_.size() && is_whole_[index] != 0) || LearnMore(event);
  }

  // After all is learnt: one id for a thread, whatever its lines call it.
  ThreadId Resolve(ThreadId thread) {
    const bool is_known =
        Raw(thread) < resolved_.size() && resolved_[Raw(thread)] != ThreadId::kNone;
    return is_known ? resolved_[Raw(thread)] : ResolveNew(thread);
  }
  ThreadId Resolve(int32_t tid, std::string_view name);

 private:
  struct Known {
    int32_t pid = 0;
    StringId name{};
  };

  bool LearnMore(const TraceEvent& event);
  ThreadId ResolveNew(ThreadId thread);
  ThreadId Complete(Thread thread);

  Model& model_;
  absl::flat_hash_map<int32_t, Known> by_tid_;
  std::vector<uint8_t> is_whole_;   // By thread.
  std::vector<ThreadId> resolved_;  // By thread.
};

}  // namespace tracemill
