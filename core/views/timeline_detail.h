#pragma once

#include <vector>

#include "views/slice_archive.h"
#include "views/timeline.h"

namespace tracemill {

// Reads a window of a coarse timeline from its archive, a block at a time.
class TimelineDetail {
 public:
  enum class State : uint8_t { kReading, kDone, kLost };

  // The archive is that of `whole`, is complete, and must outlive this.
  TimelineDetail(const Timeline& whole, SliceArchive& archive, Nanoseconds begin, Nanoseconds end)
      : archive_(archive), begin_(begin), end_(end), window_(whole.EmptyWindow(begin, end)) {}

  State Step() {
    const std::optional<size_t> block = archive_.FindBlock(next_block_, begin_, end_);
    if (!block) return State::kDone;
    if (!archive_.Read(*block, slices_)) return State::kLost;
    window_.Restore(slices_);
    next_block_ = *block + 1;
    return State::kReading;
  }

  uint64_t bytes_passed() const { return archive_.SizeBefore(next_block_); }

  const Timeline& window() const { return window_; }

 private:
  SliceArchive& archive_;
  Nanoseconds begin_;
  Nanoseconds end_;
  Timeline window_;
  size_t next_block_ = 0;
  std::vector<SliceArchive::Slice> slices_;
};

}  // namespace tracemill
