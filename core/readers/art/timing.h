#pragma once

#include <optional>

#include "base/types.h"
#include "readers/art/declarations.h"
#include "readers/art/header.h"

namespace tracemill::art {

// What the times in a trace's records mean.
struct Timing {
  bool time_is_cpu = false;
  bool has_two_clocks = false;
  uint64_t unit_ns = 1;
  bool wraps = false;  // They are 32 bits wide.
  std::optional<uint64_t> elapsed_ns;
  uint64_t origin_ns = 0;  // The monotonic time that wall times count from; 0 if it is not known.
  std::optional<Nanoseconds> unix_time;

  static Timing Of(const Header& header, const Settings& settings,
                   bool every_thread_starts_at_zero);
};

// One clock of one thread, in nanoseconds that never fall.
class Clock {
 public:
  Clock() = default;

  // `near` is a time close to the first reading, which tells how often the clock has wrapped.
  Clock(const Timing& timing, uint64_t origin, uint64_t first_reading, uint64_t near);

  uint64_t Read(uint64_t reading) {
    const uint64_t time = base_ + (reading * unit_);
    if (time < now_) [[unlikely]] {
      if (!HasWrapped(time)) return now_;
      base_ += period_;
      return now_ = time + period_;
    }
    return now_ = time;
  }

  uint64_t now() const { return now_; }

 private:
  bool HasWrapped(uint64_t time) const {
    if (time + period_ < now_) return false;
    return end_ != 0 ? time + period_ <= end_ : now_ - time > period_ / 2;
  }

  uint64_t unit_ = 1;
  uint64_t period_ = 0;  // 0 if it does not wrap.
  uint64_t end_ = 0;     // Of the recording; 0 if it is not known.
  uint64_t base_ = 0;
  uint64_t now_ = 0;
};

}  // namespace tracemill::art
