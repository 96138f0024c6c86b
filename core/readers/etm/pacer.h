#pragma once

#include <optional>
#include <span>
#include <vector>

#include "readers/etm/clock.h"
#include "readers/etm/flow.h"

namespace tracemill::etm {

// Paced events of one thread that follow one another on a CPU: a piece, or part of one.
struct Run {
  Nanoseconds key{};  // When the thread is known to have been on that CPU.
  ThreadId thread{};
  std::vector<FlowEvent> events;
};

// How long an instruction takes, as far as the timestamps so far tell.
class Pace {
 public:
  double nanoseconds() const { return time_ / instructions_; }
  void Learn(double time, double instructions);

 private:
  double time_ = 1;
  double instructions_ = 1;
};

// Gives the events of one lane their times, by spreading the time between two timestamps over the
// instructions between them.
class Pacer {
 public:
  // Past this many events with no timestamp, they are timed without one.
  static constexpr size_t kMaxWaiting = size_t{1} << 16;

  // `anchor` is the time of the first event, should no timestamp come.
  Pacer(const Clock& clock, Pace& pace, Nanoseconds anchor)
      : clock_(clock), pace_(pace), anchor_(anchor) {}

  // Where new events go.
  std::vector<FlowEvent>& waiting() { return waiting_; }

  // Each times some waiting events: those that a timestamp follows, those before trace was next
  // turned on, or all.
  void PaceStamped();
  void PaceUnbroken();
  void PaceAll() { Extrapolate(waiting_.size()); }

  // Whether PaceUnbroken would reach the thread.
  bool Holds(ThreadId thread) const;
  bool is_unbroken() const { return UnbrokenCount() == waiting_.size(); }
  // The time up to which events are paced; 0 before the first.
  Nanoseconds now() const { return now_.value_or(Nanoseconds{}); }

  // What has been paced. The caller empties it.
  std::vector<Run>& runs() { return runs_; }

 private:
  void Spread(std::span<FlowEvent> events, Nanoseconds end);
  void Extrapolate(size_t count);
  void Stamp(std::span<FlowEvent> events, Nanoseconds start, double step, double idle);
  void Drop(size_t count);
  size_t UnbrokenCount() const;

  const Clock& clock_;
  Pace& pace_;
  Nanoseconds anchor_;
  std::vector<FlowEvent> waiting_;
  size_t searched_ = 0;  // So many of them are no timestamp.
  std::optional<Nanoseconds> now_;
  ThreadId thread_{};  // Of the piece that is open at `now_`.
  std::vector<Run> runs_;
};

}  // namespace tracemill::etm
