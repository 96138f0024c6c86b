#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/adapters/frame_functions.h"
#include "model/adapters/tracks.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

// Makes a flame chart of each thread: a function's slice lasts while the samples agree on it.
//
// A sample lasts until the thread's next one. Where that is over two sampling intervals away, the
// thread did not run: the sample lasts one interval, and the chart breaks. The first event is
// drawn on the threads themselves, and every other in a lane of its own.
class SamplesToSlices final : public SampleSink {
 public:
  SamplesToSlices(Context& context, SliceSink& out);

  void OnSamples(std::span<const Sample> samples) override;

  // Ends every slice, after an input.
  void Flush();

 private:
  struct EventFacts {
    bool is_known = false;
    bool is_clock = false;  // Each sample's weight is its interval.
    StringId lane{};
    uint64_t usual_gap = 0;  // Between a thread's samples; 0 until some have been seen.
    std::vector<uint64_t> gaps;
  };

  struct Chart {
    ThreadId thread{};
    std::vector<FrameId> open;  // Outermost first.
    Nanoseconds time{};
    uint64_t interval = 0;
    bool is_off_cpu = false;
    Nanoseconds surveyed_time{};  // Of the last sample whose gap was noted; 0 for none.
  };

  EventFacts& FactsOf(EventId event);
  ThreadId TrackOf(const Sample& sample);
  void LearnGaps();
  void DrawBlock();
  void Draw(const Sample& sample);
  void MoveTo(Chart& chart, std::span<const FrameId> levels, Nanoseconds time);

  Context& context_;
  Model& model_;
  SliceBatcher out_;
  FrameFunctions functions_;
  FrameId off_cpu_frame_{};
  bool has_plain_lane_ = false;

  std::vector<Sample> block_;  // Held until their gaps are known.
  std::vector<EventFacts> events_;
  absl::flat_hash_map<std::pair<ThreadId, StringId>, ThreadId> lanes_;
  PerTrack<Chart> charts_;
  std::vector<FrameId> frames_;
  std::vector<FrameId> levels_;
};

}  // namespace tracemill
