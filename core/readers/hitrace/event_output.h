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

// Whether text can stand in a TraceEvent as it is. It may say no to some that can.
bool IsSurelyClean(std::string_view text);

// How much of an event the sink has a use for.
enum class Detail : uint8_t { kUnknown, kNothing, kFields, kText };

// What the recorder lost, as far as the file says.
struct Losses {
  uint64_t events = 0;
  uint64_t gaps = 0;  // Places where an unknown number was lost.
};

// Where all three readers send their events. It takes a census of them for the summary.
class EventOutput {
 public:
  explicit EventOutput(const ReaderSetup& setup);

  EventBatch& batch() { return batch_; }
  Losses& losses() { return losses_; }

  // Where to intern the keys of fields; null if the sink takes none.
  StringTable* keys() {
    return whole_detail_ == Detail::kFields ? &context_.model.strings : nullptr;
  }

  // The number under which events of this name are counted.
  uint32_t KindOf(std::string_view name);

  // Counts an event, which needs only its time, its thread and is_mark so far.
  Detail Count(const TraceEvent& event, uint32_t kind) {
    first_time_ = std::min(first_time_, event.time);
    last_time_ = std::max(last_time_, event.time);
    ++totals_[kind].count;
    const uint32_t thread = Raw(event.thread);
    if (thread >= details_.size() || details_[thread] == Detail::kUnknown) [[unlikely]] {
      MeetThread(event.thread);
      return Detail::kText;
    }
    return event.is_mark ? Detail::kText : details_[thread];
  }

  // Counts and sends it. Text that the batch does not hold must last until it is flushed.
  void Add(const TraceEvent& event) {
    const uint32_t kind = event.is_mark ? kMarkKind : KindOf(event.name);
    if (Count(event, kind) != Detail::kNothing) batch_.Add(event);
  }

  // Fills in the summary and reports the losses. An Empty error if there was no event.
  Status Finish();

 private:
  static constexpr uint32_t kMarkKind = 0;

  void MeetThread(ThreadId thread);

  Context& context_;
  Summary& summary_;
  EventBatch batch_;
  Losses losses_;
  Nanoseconds first_time_{UINT64_MAX};
  Nanoseconds last_time_{};
  Detail whole_detail_;             // For events of whole threads, other than marks.
  std::vector<Detail> details_;     // By thread, if it has been met.
  std::vector<EventTotal> totals_;  // By kind.
  TextMap<uint32_t> kinds_;
};

}  // namespace tracemill::hitrace
