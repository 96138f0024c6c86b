#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/scan.h"
#include "model/events/event_stream.h"

namespace tracemill {

// Gathers events, and the text that they point to, and hands them on a batch at a time.
class EventBatch {
 public:
  // With a null sink, events go nowhere.
  explicit EventBatch(EventSink* sink) : sink_(sink), text_(kTextSize) { events_.reserve(kEvents); }

  // Room for the text of the next event: kMaxEventSize bytes. Use what is needed, and Keep it.
  std::span<char> Room() { return std::span(text_).subspan(used_, kMaxEventSize); }
  std::string_view Keep(size_t size) {
    const std::string_view kept(&text_[used_], size);
    used_ += size;
    return kept;
  }
  std::string_view Keep(std::string_view text) {
    scan::Copy(&text_[used_], text);
    return Keep(text.size());
  }

  // Text that was not kept here must last until the next Flush.
  void Add(const TraceEvent& event) {
    events_.push_back(event);
    if (events_.size() == kEvents || used_ > kTextSize - kMaxEventSize) [[unlikely]]
      Flush();
  }

  void AddCopy(TraceEvent event) {
    event.prefix = Keep(event.prefix);
    event.name = event.is_mark ? kMarkEvent : Keep(event.name);
    event.body = Keep(event.body);
    Add(event);
  }

  void Flush() {
    if (sink_ != nullptr && !events_.empty()) sink_->OnEvents(events_);
    events_.clear();
    used_ = 0;
  }

 private:
  static constexpr size_t kEvents = 512;
  static constexpr size_t kTextSize = 2 * kMaxEventSize;

  EventSink* sink_;
  std::vector<TraceEvent> events_;
  std::vector<char> text_;
  size_t used_ = 0;
};

}  // namespace tracemill
