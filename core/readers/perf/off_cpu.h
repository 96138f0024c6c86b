// A recording made with --trace-offcpu has a sample wherever a thread stops running.
#pragma once

#include <deque>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill::perf {

inline constexpr std::string_view kSwitchEvent = "sched:sched_switch";

enum class OffCpuMode : uint8_t {
  kNone,  // The recording has no waits.
  kOnCpu,
  kOffCpu,
  kApart,  // Waits are an event of their own.
  kMixed,  // Waits count as the sampled event.
};

// What --trace-offcpu asks of a recording that samples the event `sampled`.
Result<OffCpuMode> ChooseOffCpuMode(Context& context, bool has_waits, std::string_view sampled);

// Weighs each such sample by the time until its thread ran again, and passes on what the mode
// shows.
class OffCpuPairer {
 public:
  OffCpuPairer(OffCpuMode mode, Model& model, std::string_view sampled, SampleSink& sink);

  // A thread's samples come in order, and so do its wake-ups, but these may run ahead.
  void Add(int32_t tid, const Sample& sample) {
    mode_ == OffCpuMode::kNone ? out_.Add(sample) : Pair(tid, sample);
  }
  void AddWakeUp(int32_t tid, Nanoseconds time);

  void Finish(Diagnostics& diagnostics);

 private:
  struct Waiter {
    std::optional<Sample> stop;
    std::deque<Nanoseconds> wake_ups;  // Since its last sample.
  };

  void Pair(int32_t tid, const Sample& sample);
  void EndWait(Waiter& waiter, Nanoseconds time);

  OffCpuMode mode_;
  EventId switch_event_{};
  EventId wait_event_{};
  SampleBatcher out_;
  absl::flat_hash_map<int32_t, Waiter> waiters_;
};

}  // namespace tracemill::perf
