// ETM timestamps count ticks of a counter whose rate and zero the recording may not state.
#pragma once

#include <optional>
#include <span>

#include "base/diagnostics.h"
#include "model/summary.h"
#include "readers/etm/trace_cursor.h"

namespace tracemill::etm {

// A timestamp, and the time of a record that came close to it.
struct TimePoint {
  uint64_t ticks = 0;
  Nanoseconds time{};
};

// What a few blocks tell of the counter.
struct ClockSurvey {
  std::optional<TimePoint> start;  // A first timestamp, which came after `time`. That may be 0.
  std::vector<TimePoint> ends;     // Last timestamps, each of which came before its `time`.
};

ClockSurvey SurveyClock(TraceInput& input);

class Clock {
 public:
  enum class Basis : uint8_t { kInstructions, kStated, kGiven, kFitted, kAssumed };

  static constexpr uint64_t kAssumedRate = 25'000'000;

  // `stated` is null unless the timestamps are of the counter that it converts.
  static Clock From(ClockSurvey survey, const TimeConversion* stated,
                    std::optional<uint64_t> given_rate);

  Basis basis() const { return basis_; }
  bool has_timestamps() const { return basis_ != Basis::kInstructions; }
  double ticks_per_second() const;
  Nanoseconds TimeOf(uint64_t ticks) const;

  // Tells the user what the times stand on.
  void Describe(Summary& summary, Diagnostics& diagnostics) const;

 private:
  Basis basis_ = Basis::kInstructions;
  TimePoint origin_;
  double tick_length_ = 0;  // In nanoseconds.
};

// Far past any real time, and far enough below 2^63 for sums.
inline constexpr Nanoseconds kLatestTime{uint64_t{1} << 62};

}  // namespace tracemill::etm
