#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "readers/hitrace/profiler/container.h"
#include "readers/reader.h"

namespace tracemill::hitrace {

// Reads a hiperf recording inside an OHOSPROF file, and lines its samples up with the file's
// events.
class EmbeddedSamples final : private SampleSink {
 public:
  // The events have been read: `setup.summary` has their clock and times, if there are any.
  EmbeddedSamples(const ReaderSetup& setup, const ClockSnapshot& clocks,
                  const PluginData& recording);

  Result<Work> Step();
  double progress() const { return reader_ ? reader_->progress() : 0; }

 private:
  void OnSamples(std::span<const Sample> samples) override;
  uint64_t Shift() const;
  bool IsOnAnotherClock(Nanoseconds sample) const;
  void Describe();

  ReaderSetup setup_;
  ClockSnapshot clocks_;
  bool has_events_;
  bool shares_lines_;  // With a copy of the events.
  std::shared_ptr<Source> source_;
  Summary own_summary_;
  std::unique_ptr<Reader> reader_;
  std::vector<Sample> shifted_;
  std::optional<bool> is_left_out_;  // The first batch decides for all.
  uint64_t left_out_ = 0;
};

}  // namespace tracemill::hitrace
