#pragma once

#include <span>
#include <vector>

#include "model/stack_table.h"
#include "readers/perf/off_cpu.h"

namespace tracemill::perf {

// Gives samples their stacks and passes them on, in order. Each step down a large call tree waits
// for memory, so it walks several stacks side by side and lets the waits overlap.
class SampleQueue {
 public:
  SampleQueue(StackTable& stacks, OffCpuPairer& out) : stacks_(stacks), out_(out) {}

  // All of `samples` have the stack `frames`, which is innermost first.
  void Add(int32_t tid, ThreadId thread, std::span<const FrameId> frames,
           std::span<const Sample> samples);

  void AddWakeUp(int32_t tid, Nanoseconds time) {
    Flush();
    out_.AddWakeUp(tid, time);
  }

  void Flush();

 private:
  static constexpr size_t kWidth = 128;

  struct Walk {
    StackId at;
    uint32_t leaf;  // Its frames are frames_[leaf, next), and it goes down from the end.
    uint32_t next;
    uint32_t index;  // In ends_.
  };
  struct Queued {
    Sample sample;
    int32_t tid;
    uint32_t index;
  };

  void StepWalks();

  StackTable& stacks_;
  OffCpuPairer& out_;
  std::vector<FrameId> frames_;
  std::vector<Walk> walks_;
  std::vector<StackId> ends_;
  std::vector<Queued> queued_;
};

}  // namespace tracemill::perf
