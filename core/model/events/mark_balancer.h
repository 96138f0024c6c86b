#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/context.h"
#include "model/events/async_pairs.h"
#include "model/events/event_batch.h"
#include "model/events/event_stage.h"
#include "model/events/lost_ends.h"
#include "model/events/mark_cutter.h"

namespace tracemill {

// Passes on the marks that the filters keep, so that every slice has one begin and one end.
class MarkBalancer {
 public:
  MarkBalancer(Context& context, EventChoice* choice, std::vector<LostEnd> lost_ends,
               EventBatch& out);

  // Marks come by time, numbered as the LostEndFinder had them. `thread` is the resolved one,
  // which the mark itself need not carry.
  void Add(const TraceEvent& mark, const MarkOutline& outline, ThreadId thread, uint64_t number);

  // Ends what is still open.
  void Finish(Nanoseconds end_of_trace);

  // For events that stand alone.
  bool Keeps(const TraceEvent& event, ThreadId thread) const;

 private:
  enum class Fate : uint8_t { kDropped, kUndecided, kWritten };

  struct Slice {
    uint64_t number;
    // Of its begin.
    Nanoseconds time;
    ThreadId thread;
    uint32_t cpu;
    std::array<char, 4> flags;
    int32_t pid;
    Fate fate;
    // Of an undecided one, in Track::text: the prefix, and then the body.
    size_t text_begin;
    size_t body_begin;
    size_t text_end;

    TraceEvent begin() const {
      return {.time = time, .thread = thread, .cpu = cpu, .flags = flags, .is_mark = true};
    }
  };
  struct Track {
    ThreadId thread{};
    std::vector<Slice> open;
    size_t decided = 0;  // None of this many outer slices is undecided.
    uint64_t too_deep = 0;
    std::string text;
    std::optional<Nanoseconds> last_end;  // If the last mark was an end.
  };

  Track& TrackOf(ThreadId thread);
  void Begin(Track& track, const TraceEvent& mark, int32_t pid, uint64_t number);
  void End(Track& track, const TraceEvent& mark);
  void AddEnd(Track& track, Nanoseconds time);
  void WriteUndecided(Track& track);
  void AddOther(const TraceEvent& mark, ThreadId thread);
  void FinishAsync(AsyncPairs::Start& start, const TraceEvent& finish);
  bool KeepsStart(const TraceEvent& start, ThreadId thread) const;

  Context& context_;
  EventChoice* choice_;
  std::vector<LostEnd> lost_ends_;
  size_t next_lost_end_ = 0;
  EventBatch& out_;
  MarkCutter cutter_;
  uint64_t max_depth_;
  uint64_t min_duration_;
  std::vector<Track> tracks_;            // In order of first sight.
  std::vector<uint32_t> track_numbers_;  // By thread; from 1.
  AsyncPairs async_;
  uint64_t restored_ = 0;
  uint64_t too_deep_ = 0;
  uint64_t too_many_async_ = 0;
};

}  // namespace tracemill
