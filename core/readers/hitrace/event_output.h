#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/events/event_batch.h"
#include "model/events/text_map.h"
#include "readers/reader.h"

namespace tracemill::hitrace {

// Whether an event of this recorded name is a mark.
bool IsMarkName(std::string_view name);

// Makes text fit for a TraceEvent where it lies, with no blanks at its end. Returns its new size.
size_t CleanText(std::span<char> text);

// What the recorder lost, as far as the file says.
struct Losses {
  uint64_t events = 0;
  uint64_t gaps = 0;  // Places where an unknown number was lost.
};

// Where all three readers send their events. It takes a census of them for the summary.
class EventOutput {
 public:
  explicit EventOutput(const ReaderSetup& setup)
      : context_(setup.context), summary_(setup.summary), batch_(setup.out.events) {}

  EventBatch& batch() { return batch_; }
  Losses& losses() { return losses_; }

  // Text that the batch does not hold must last until it is flushed.
  void Add(const TraceEvent& event) {
    Count(event);
    batch_.Add(event);
  }
  void AddCopy(const TraceEvent& event) {
    Count(event);
    batch_.AddCopy(event);
  }

  // Fills in the summary and reports the losses. An Empty error if there was no event.
  Status Finish();

 private:
  void Count(const TraceEvent& event) {
    first_time_ = std::min(first_time_, event.time);
    last_time_ = std::max(last_time_, event.time);
    if (Raw(event.thread) >= has_thread_.size()) has_thread_.resize(context_.model.threads.size());
    has_thread_[Raw(event.thread)] = 1;
    ++(event.is_mark ? marks_ : CountOf(event.name));
  }
  uint64_t& CountOf(std::string_view name);

  Context& context_;
  Summary& summary_;
  EventBatch batch_;
  Losses losses_;
  Nanoseconds first_time_{UINT64_MAX};
  Nanoseconds last_time_{};
  std::vector<uint8_t> has_thread_;
  uint64_t marks_ = 0;
  TextMap<uint64_t> counts_;
};

}  // namespace tracemill::hitrace
