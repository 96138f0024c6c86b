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
  explicit EventBatch(EventSink* sink)
      : sink_(sink), events_(kEvents), text_(kTextSize), fields_(kFields) {}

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

  // Likewise for its fields.
  std::span<EventField> FieldRoom() {
    return std::span(fields_).subspan(fields_used_, kMaxEventFields);
  }
  std::span<const EventField> KeepFields(size_t count) {
    return std::span(fields_).subspan(std::exchange(fields_used_, fields_used_ + count), count);
  }

  // The place of the next event, to fill and then Commit. Copying one that was just built stalls
  // the processor. Text that was not kept here must last until the next Flush.
  TraceEvent& Next() { return events_[count_]; }
  [[gnu::always_inline]] void Commit() {
    if (++count_ == kEvents || used_ > kTextSize - kMaxEventSize ||
        fields_used_ > kFields - kMaxEventFields) [[unlikely]]
      Flush();
  }

  [[gnu::always_inline]] void Add(const TraceEvent& event) {
    Next() = event;
    Commit();
  }

  [[gnu::always_inline]] void AddCopy(const TraceEvent& event) {
    TraceEvent& copy = Next() = event;
    if (event.body_id == BodyId::kNone) {
      copy.prefix = Keep(event.prefix);
      copy.name = event.is_mark ? kMarkEvent : Keep(event.name);
      copy.body = Keep(event.body);
    }
    Commit();
  }

  void Flush() {
    if (sink_ != nullptr && count_ > 0) sink_->OnEvents(std::span(events_).first(count_));
    flushed_ += count_;
    count_ = used_ = fields_used_ = 0;
  }

  uint64_t total() const { return flushed_ + count_; }

 private:
  static constexpr size_t kEvents = 256;
  static constexpr size_t kFields = 1024;
  static constexpr size_t kTextSize = 2 * kMaxEventSize;

  EventSink* sink_;
  std::vector<TraceEvent> events_;
  std::vector<char> text_;
  std::vector<EventField> fields_;
  size_t count_ = 0;
  size_t used_ = 0;
  size_t fields_used_ = 0;
  uint64_t flushed_ = 0;
};

}  // namespace tracemill
