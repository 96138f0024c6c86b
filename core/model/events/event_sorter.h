#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/scratch.h"
#include "base/source_cursor.h"
#include "model/events/event_stream.h"
#include "model/events/merge_heap.h"

namespace tracemill {

// Keeps any number of events in scratch storage, and gives them back by time, as often as asked.
// Ties keep their order.
class EventSorter final : public EventSink {
 public:
  static constexpr size_t kDefaultChunk = size_t{4} << 20;

  explicit EventSorter(Scratch& scratch, size_t chunk_size = kDefaultChunk)
      : file_(scratch.Create()), chunk_size_(chunk_size) {}

  // It keeps no fields and no body id.
  void Add(const TraceEvent& event);
  // Keeps only the time, the thread, the CPU and the id.
  void AddKnownMark(const TraceEvent& mark, BodyId id);
  void OnEvents(std::span<const TraceEvent> events) override;

  // Starts reading, or starts again. No event may be added after it.
  void Rewind();

  // Null at the end. The caller's until the next call.
  TraceEvent* Next();

 private:
  // A stretch of the file that is in order.
  struct Run {
    FileOffset begin;
    uint64_t size;
    Nanoseconds last_time;
  };
  struct RunReader {
    SourceCursor cursor;
    TraceEvent event;

    bool Advance();
    bool ReadDetails();
  };

  char* AddHeader(const TraceEvent& event, BodyId id, size_t more);
  void EndEvent(Nanoseconds time, const char* end);
  void SortChunk();
  void WriteChunk();

  std::shared_ptr<ScratchFile> file_;
  size_t chunk_size_;
  std::vector<char> chunk_;
  size_t chunk_used_ = 0;
  bool is_in_order_ = true;  // Of the chunk.
  Nanoseconds last_time_{};  // The latest in it.
  std::vector<Run> runs_;
  std::vector<RunReader> readers_;
  MergeHeap heap_;  // Of readers.
  bool has_current_ = false;
};

}  // namespace tracemill
