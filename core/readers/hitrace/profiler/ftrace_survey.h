#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/proto_fields.h"
#include "readers/hitrace/event_output.h"
#include "readers/hitrace/print/interpreter.h"
#include "readers/hitrace/profiler/container.h"

namespace tracemill::hitrace {

inline constexpr std::string_view kFtracePlugin = "ftrace-plugin";

inline constexpr uint64_t kEventOfBatch = 2;  // A field number.

[[gnu::always_inline]] inline Nanoseconds TimeOfEvent(Bytes event) {
  constexpr uint64_t kTime = 1;
  return Nanoseconds{ProtoFields::Find(event, kTime).value()};
}

// Fields of one CPU's batch that follow one another in the file.
struct BatchPiece {
  FileOffset offset;
  uint32_t size;
  uint16_t cpu;
};

// Pieces whose events are in time order, within each and from one to the next.
struct EventRun {
  std::deque<BatchPiece> pieces;
  Nanoseconds last_time{};
};

// The first walk over the ftrace plugin's messages. Names and symbols can follow the events that
// need them, and the CPUs' batches overlap in time, so it only notes where the events are.
class FtraceSurvey {
 public:
  // A file needs one for each CPU.
  static constexpr size_t kMaxRuns = 1024;

  // Returns whether the message is sound.
  bool Add(const PluginData& data);
  void Finish(Diagnostics& diagnostics);

  const KernelTables& kernel() const { return kernel_; }
  const std::vector<EventRun>& runs() const { return runs_; }
  uint64_t event_count() const { return event_count_; }
  std::string_view clock() const { return clock_; }
  Losses losses() const;

 private:
  void AddStatistics(Bytes statistics);
  bool AddBatch(Bytes batch, FileOffset offset);
  EventRun& RunFor(Nanoseconds time);

  KernelTables kernel_;
  std::vector<EventRun> runs_;
  uint64_t event_count_ = 0;
  uint64_t unsorted_ = 0;
  std::string clock_ = "boot";  // The plugin's default.
  uint64_t lost_at_start_ = 0;
  uint64_t lost_at_end_ = 0;
  uint64_t gaps_ = 0;
};

}  // namespace tracemill::hitrace
