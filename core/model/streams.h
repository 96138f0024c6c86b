// The neutral streams between readers and writers. Each passes batches of plain integers.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "model/ids.h"

namespace tracemill {

struct Sample {
  static constexpr uint32_t kNoCpu = ~0U;

  Nanoseconds time{};
  uint64_t weight = 0;  // The period. For an off-CPU sample, how long the thread then waited.
  StackId stack{};      // It knows its thread.
  EventId event{};
  uint32_t cpu = kNoCpu;
  bool is_off_cpu = false;
};

// Samples come in time order within a thread and event, as far as the recorder kept it.
class SampleSink {
 public:
  virtual ~SampleSink() = default;
  virtual void OnSamples(std::span<const Sample> samples) = 0;

  // If not, frames may get their lines as late as the end of the input.
  virtual bool needs_names() const { return true; }
};

enum class SliceAction : uint8_t {
  kEnter,
  kEnterUncounted,  // The frame was open before the trace began, so it is no call.
  kExit,            // Closes the thread's innermost frame.
  kExitUnfinished,  // The same, where the trace ends or breaks off before the frame does.
  // Only with late_parents, and only while the thread has no frame open:
  kAdopt,  // Opens the frame from the start of the stretch, around all that the stretch has shown.
  kBreak,  // Ends the stretch. The thread's next event starts another.
};

struct SliceEvent {
  Nanoseconds time{};
  uint64_t effort = 0;  // A running total for the thread: see SliceInfo.
  ThreadId thread{};
  FrameId frame{};  // Not for exits.
  SliceAction action{};
};

enum class Effort : uint8_t { kNone, kCpuNanoseconds, kInstructions };

// What holds for all of a producer's slices.
struct SliceInfo {
  bool time_is_cpu = false;  // Each thread has a clock of its own, so they cannot be lined up.
  Effort effort = Effort::kNone;
  bool late_parents = false;      // kAdopt may come. Writers never see it.
  bool adoption_is_call = false;  // An adopted frame counts as kEnter, not as kEnterUncounted.
};

// Within a thread, time and effort never fall, and every frame is closed by the end of the input.
// Threads interleave in any way. Depth has no limit.
class SliceSink {
 public:
  virtual ~SliceSink() = default;
  virtual void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) = 0;
};

class Sink;        // base/sink.h
class EventSink;   // model/events/event_stream.h
class BranchSink;  // model/branches/branch_stream.h
class Profile;     // model/profile.h

// Where a reader sends what it finds. A null stream is not wanted, and need not be decoded.
struct Streams {
  SampleSink* samples = nullptr;
  SliceSink* slices = nullptr;
  EventSink* events = nullptr;
  BranchSink* branches = nullptr;
  Profile* profile = nullptr;
  Sink* listing = nullptr;  // For the file itself as text, from a reader that can print it.
};

// A set of streams: those that an input holds, or that an output can be made from.
using StreamKinds = unsigned;
inline constexpr StreamKinds kSampleStream = 1;
inline constexpr StreamKinds kSliceStream = 2;
inline constexpr StreamKinds kEventStream = 4;
inline constexpr StreamKinds kBranchStream = 8;
inline constexpr StreamKinds kProfileStream = 16;
inline constexpr StreamKinds kTimedStreams = kSampleStream | kSliceStream | kEventStream;
inline constexpr StreamKinds kStackStreams = kTimedStreams | kProfileStream;

// Gathers items and hands them on a batch at a time. Call Flush() at the end.
template <typename Item, typename Deliver>
class Batcher {
 public:
  static constexpr size_t kBatchSize = 1024;

  explicit Batcher(Deliver deliver) : deliver_(deliver), items_(kBatchSize) {}

  void Add(const Item& item) {
    items_[count_] = item;
    if (++count_ == kBatchSize) [[unlikely]]
      Flush();
  }

  void Flush() {
    if (count_ > 0) deliver_(std::span<const Item>(items_).first(count_));
    count_ = 0;
  }

 private:
  Deliver deliver_;
  std::vector<Item> items_;
  size_t count_ = 0;
};

struct ToSampleSink {
  SampleSink* sink;
  void operator()(std::span<const Sample> samples) const { sink->OnSamples(samples); }
};

struct ToSliceSink {
  SliceSink* sink;
  SliceInfo info;
  void operator()(std::span<const SliceEvent> events) const { sink->OnSlices(info, events); }
};

using SampleBatcher = Batcher<Sample, ToSampleSink>;
using SliceBatcher = Batcher<SliceEvent, ToSliceSink>;

}  // namespace tracemill
