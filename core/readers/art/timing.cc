#include "readers/art/timing.h"

#include <algorithm>

namespace tracemill::art {
namespace {

constexpr uint64_t kMicrosecond = 1000;

// Dalvik's start is Unix time and ART's is time since boot. No device has been up for 30 years.
constexpr uint64_t kEarliestUnixTime = uint64_t{1'000'000'000} * 1'000'000'000;

bool OnlyClockIsCpu(const Header& header, const Settings& settings, bool all_start_at_zero) {
  if (header.layout == Layout::kTimeFirst) return header.counter_is_thread_cpu();
  if (!settings.clock.empty()) return settings.clock != "wall" && settings.clock != "global";
  if (header.layout == Layout::kClassic) return true;
  return header.layout == Layout::kStreaming && all_start_at_zero;
}

}  // namespace

Timing Timing::Of(const Header& header, const Settings& settings,
                  bool every_thread_starts_at_zero) {
  const bool counts_microseconds =
      header.has_fixed_records() ||
      (header.layout == Layout::kMethodFirst && settings.elapsed_us && !settings.elapsed_ns);
  Timing timing{.time_is_cpu = !header.has_two_clocks &&
                               OnlyClockIsCpu(header, settings, every_thread_starts_at_zero),
                .has_two_clocks = header.has_two_clocks,
                .unit_ns = counts_microseconds ? kMicrosecond : 1,
                .wraps = header.has_fixed_records(),
                .elapsed_ns = settings.elapsed_ns};
  if (settings.elapsed_us) timing.elapsed_ns = *settings.elapsed_us * kMicrosecond;
  const uint64_t start = header.start_time * timing.unit_ns;
  if (start >= kEarliestUnixTime) {
    timing.unix_time = Nanoseconds{start};
  } else if (!timing.time_is_cpu) {
    timing.origin_ns = start;
  }
  return timing;
}

Clock::Clock(const Timing& timing, uint64_t origin, uint64_t first_reading, uint64_t near)
    : unit_(timing.unit_ns),
      period_(timing.wraps ? timing.unit_ns << 32 : 0),
      end_(timing.elapsed_ns ? origin + *timing.elapsed_ns : 0),
      base_(origin),
      now_(origin + (first_reading * unit_)) {
  if (period_ == 0 || near <= now_) return;
  uint64_t wraps = (near - now_ + (period_ / 2)) / period_;
  if (end_ != 0) wraps = std::min(wraps, (end_ - std::min(end_, now_)) / period_);
  base_ += wraps * period_;
  now_ += wraps * period_;
}

}  // namespace tracemill::art
