#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/cached_source.h"
#include "model/events/merge_heap.h"
#include "model/events/tid_map.h"
#include "readers/hitrace/profiler/ftrace_survey.h"
#include "readers/hitrace/profiler/plugin_formats.h"
#include "readers/hitrace/record_printer.h"

namespace tracemill::hitrace {

// Merges the runs of a survey by time, and decodes their events.
class FtraceEvents {
 public:
  FtraceEvents(const ReaderSetup& setup, const FtraceSurvey& survey);

  // An Empty error if no event could be read.
  Result<Work> Step();
  uint64_t events_read() const { return events_read_; }

 private:
  // Where a run has been read to.
  struct Place {
    size_t next_piece = 0;
    BatchPiece piece{};
    std::vector<std::byte> bytes;
    ProtoFields event{{}};
    Nanoseconds time{};
  };
  struct Body {
    std::vector<Field> fields;
    RecordPrinter printer;
    uint32_t kind = 0;
  };
  struct Slot {
    bool is_looked_up = false;
    std::unique_ptr<Body> body;
  };
  // As its last event gave it.
  struct LastThread {
    ThreadId id{};
    int32_t tgid = 0;
    std::string name;
  };

  bool Advance(uint32_t run);
  bool Decode(const Place& place);
  Body* BodyNumbered(uint64_t number);
  ThreadId ThreadOf(int32_t tgid, int32_t tid, std::string_view name);
  Status Finish();

  Context& context_;
  const FtraceSurvey& survey_;
  CachedSource source_;
  Interpreter interpreter_;
  EventOutput out_;
  RecordLayout layout_;
  std::vector<Place> places_;  // By run.
  MergeHeap heap_;
  std::vector<Slot> bodies_;  // By field number.
  TidMap<LastThread> threads_;
  uint64_t events_read_ = 0;
  uint64_t undescribed_ = 0;
};

}  // namespace tracemill::hitrace
