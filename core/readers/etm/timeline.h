#pragma once

#include <deque>
#include <vector>

#include "readers/etm/call_stacks.h"
#include "readers/etm/pacer.h"
#include "readers/etm/target.h"
#include "readers/etm/trace_pass.h"

namespace tracemill::etm {

// Plays the pieces of each thread to its call stack in the order in which they ran. A thread that
// migrates is scattered over the CPUs' buffers, so it reads these side by side, always going on
// with the one that is furthest behind. It holds only what lies between them.
class Timeline final : public TracePass {
 public:
  // Past this many held events the earliest are played, whatever may still come.
  static constexpr size_t kMaxHeldEvents = size_t{2} << 20;

  Timeline(TraceInput& input, Target& target, const Clock& clock, CallStacks& stacks);
  ~Timeline() override;

  bool done() const override { return is_done_; }
  uint64_t Advance() override;

 private:
  class PacedLane;

  struct Feed {
    std::unique_ptr<TraceCursor> cursor;
    Nanoseconds latest{};
    // `latest` one chunk ago. CPUs that share a sink reach it only roughly in order.
    Nanoseconds settled{};
  };
  struct HeldRun {
    Run run;
    uint64_t number;  // In order of arrival.
    uint64_t lane;
  };

  Feed* Laggard();
  void Hold(std::vector<Run>& runs, uint64_t lane);
  void PlayUpTo(Nanoseconds time);
  bool TakeFromOtherLanes(ThreadId thread, Nanoseconds time, uint64_t lane);

  TraceInput& input_;
  Target& target_;
  Clock clock_;
  CallStacks& stacks_;
  bool is_merging_;  // If not, the order of the file is right, or all that there is.
  Pace pace_;
  std::vector<PacedLane*> lanes_;
  std::vector<HeldRun> held_;  // A heap.
  size_t held_events_ = 0;
  uint64_t run_count_ = 0;
  uint64_t lane_count_ = 0;
  bool is_done_ = false;
  std::deque<Feed> feeds_;  // Last, since its lanes leave `lanes_` when they go.
};

}  // namespace tracemill::etm
