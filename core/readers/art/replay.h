#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/streams.h"
#include "readers/art/call_stack.h"
#include "readers/art/names.h"
#include "readers/art/survey.h"
#include "readers/art/timing.h"

namespace tracemill::art {

// The second pass over the records, which turns them into balanced slices.
class Replay {
 public:
  Replay(const Survey& survey, const Timing& timing, ThreadNames& names, MethodFrames& frames,
         SliceSink& sink);

  void Add(const Run& run);

  // Closes what is open, each thread's at its own last record.
  void Finish();

  Nanoseconds first_time() const { return Nanoseconds{first_time_}; }
  Nanoseconds last_time() const { return Nanoseconds{last_time_}; }

 private:
  static constexpr size_t kBatchSize = 4 * Run::kMaxSize;

  struct Lane {
    ThreadId thread{};
    std::span<const uint64_t> early_methods;  // Those that have not returned, innermost first.
    bool has_started = false;
    CallStack stack;
    Clock time;
    Clock cpu;
  };

  void Start(Lane& lane, const Record& first);
  void EmitPlain(Lane& lane, std::span<const Record> records);
  void EmitIrregularExit(Lane& lane, const Record& record);
  void Emit(const Lane& lane, SliceAction action, FrameId frame = {});
  void Flush();

  Timing timing_;
  MethodFrames& frames_;
  ToSliceSink deliver_;
  std::vector<Lane> lanes_;
  absl::flat_hash_map<uint32_t, Lane*> lanes_by_id_;
  std::vector<SliceEvent> batch_;  // Filled in place, which a SliceBatcher would not allow.
  size_t batch_count_ = 0;
  uint64_t previous_time_ = 0;  // Of the last record, whichever thread's it was.
  uint64_t first_time_ = ~uint64_t{0};
  uint64_t last_time_ = 0;
};

}  // namespace tracemill::art
