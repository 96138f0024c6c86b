#pragma once

#include <string>
#include <vector>

#include "model/events/event_batch.h"
#include "model/events/event_stage.h"

namespace tracemill {

// Cuts balanced marks to the chosen times. A slice shows in each range that it reaches into.
class MarkCutter {
 public:
  // `choice` may be null.
  MarkCutter(EventChoice* choice, EventBatch& out)
      : choice_(choice != nullptr && choice->limits_times() ? choice : nullptr), out_(out) {}

  bool cuts() const { return choice_ != nullptr; }
  bool Keeps(ThreadId thread, Nanoseconds time) const {
    return !cuts() || choice_->TimesOf(thread).Contains(Raw(time));
  }

  // A begin or an end. Those of one thread come in time order.
  [[gnu::always_inline]] void AddSliceMark(const TraceEvent& mark, ThreadId thread) {
    cuts() ? Cut(mark, thread) : out_.AddCopy(mark);
  }

  // `thread` started it.
  void AddAsyncSlice(const TraceEvent& start, const TraceEvent& finish, ThreadId thread);

 private:
  struct Slice {
    TraceEvent begin;  // With no text.
    std::string body;
  };
  struct Track {
    std::vector<Slice> open;
    size_t bounds_passed = 0;  // An odd number within a range.
  };

  void Cut(const TraceEvent& mark, ThreadId thread);
  void PassBound(Track& track, Nanoseconds bound);

  EventChoice* choice_;
  EventBatch& out_;
  std::vector<Track> tracks_;  // By thread.
};

// An end or a finish that was not recorded.
inline TraceEvent AddedMark(TraceEvent like, Nanoseconds time, std::string_view body) {
  like.time = time;
  like.is_added = true;
  like.body_id = {};
  like.body = body;
  like.prefix = {};
  return like;
}

}  // namespace tracemill
