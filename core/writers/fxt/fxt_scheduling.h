#pragma once

#include <string>
#include <vector>

#include "model/events/scheduling.h"
#include "model/events/thread_directory.h"
#include "model/events/tid_map.h"
#include "writers/fxt/fxt_encoder.h"

namespace tracemill {

// Writes context switches and wake-ups as the format's own records.
class FxtScheduling {
 public:
  FxtScheduling(FxtEncoder& encoder, Model& model) : encoder_(encoder), model_(model) {}

  // Returns whether the event is one of them.
  bool Write(const TraceEvent& event);

  // These records have only tids, so each thread needs one that gives its name and process.
  void NameThreads(ThreadDirectory& directory);

 private:
  enum class State : uint8_t { kAsleep, kRunnable, kRunning };

  struct Known {
    std::string name;
    State state = State::kAsleep;
    uint32_t cpu = 0;  // Where it runs, and since when.
    Nanoseconds since{};
  };

  Known& Find(const Task& task);
  void Switch(const TraceEvent& event, const ContextSwitch& change);
  void StopUnseen(Nanoseconds time, uint32_t cpu);
  void Wake(const TraceEvent& event, const Task& task);

  FxtEncoder& encoder_;
  Model& model_;
  TidMap<Known> tasks_;
  std::vector<int32_t> running_;  // By CPU.
};

}  // namespace tracemill
