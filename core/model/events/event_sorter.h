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

  void Add(const TraceEvent& event);
  void OnEvents(std::span<const TraceEvent> events) override;
  uint64_t size() const { return count_; }

  // Starts reading, or starts again. No event may be added after it.
  void Rewind();

  // Null at the end. Valid until the next call.
  const TraceEvent* Next();

 private:
  struct Entry {
    Nanoseconds time;
    uint32_t offset;
    uint32_t size;
  };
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
  };

  void WriteChunk();

  std::shared_ptr<ScratchFile> file_;
  size_t chunk_size_;
  uint64_t count_ = 0;
  std::vector<char> chunk_;
  size_t chunk_used_ = 0;
  std::vector<Entry> entries_;
  std::vector<Run> runs_;
  std::vector<RunReader> readers_;
  MergeHeap heap_;  // Of readers.
  bool has_current_ = false;
};

}  // namespace tracemill
