#include "readers/hitrace/event_output.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "base/scan.h"
#include "base/text.h"

namespace tracemill::hitrace {
namespace {

constexpr size_t kMaxCountedNames = 4096;

constexpr std::string_view kLargerBuffer =
    "Record with a larger buffer (hitrace -b), fewer tags or for a shorter time.";
constexpr Problem kLostEvents{"hitrace.lost-events", Severity::kWarning,
                              "events were lost while recording", kLargerBuffer};
constexpr Problem kGaps{"hitrace.gaps", Severity::kWarning,
                        "gaps in the trace stand for an unknown number of lost events",
                        kLargerBuffer};

// U+3000 to U+CFFF, which has all common Chinese, Japanese and Korean, and no control character.
bool StartsWithEastAsian(std::string_view text) {
  const auto byte = [text](size_t at) { return static_cast<uint8_t>(text[at]); };
  return text.size() >= 3 && byte(0) >= 0xe3 && byte(0) <= 0xec && byte(1) >> 6 == 2 &&
         byte(2) >> 6 == 2;
}

Detail DetailFor(const EventSink* sink) {
  if (sink == nullptr || WantsOnlyMarks(sink->use())) return Detail::kNothing;
  return sink->takes_fields() ? Detail::kFields : Detail::kText;
}

}  // namespace

bool IsSurelyClean(std::string_view text) {
  while (true) {
    text.remove_prefix(scan::FindUnusual(text));
    if (!StartsWithEastAsian(text)) return text.empty();
    while (StartsWithEastAsian(text)) text.remove_prefix(3);
  }
}

bool IsMarkName(std::string_view name) {
  return scan::Equal(name, kMarkEvent) || scan::Equal(name, "print") || scan::Equal(name, "0");
}

size_t CleanText(std::span<char> text) {
  std::string_view view(text.data(), text.size());
  while (!view.empty() && static_cast<uint8_t>(view.back()) <= ' ') view.remove_suffix(1);
  if (IsSurelyClean(view)) return view.size();
  const std::string printable = Printable(view);
  return scan::TrimRight(printable).copy(text.data(), text.size());
}

EventOutput::EventOutput(const ReaderSetup& setup)
    : context_(setup.context),
      summary_(setup.summary),
      batch_(setup.out.events),
      whole_detail_(DetailFor(setup.out.events)) {
  KindOf(kMarkEvent);
}

uint32_t EventOutput::KindOf(std::string_view name) {
  if (const auto known = kinds_.find(name); known != kinds_.end()) return known->second;
  if (kinds_.size() >= kMaxCountedNames) name = "[others]";
  const auto [entry, is_new] = kinds_.try_emplace(name, static_cast<uint32_t>(totals_.size()));
  if (is_new) totals_.push_back({.name = std::string(name)});
  return entry->second;
}

void EventOutput::MeetThread(ThreadId id) {
  const Thread& thread = context_.model.threads[id];
  // A context switch can name a thread that has no name yet.
  const bool is_known =
      whole_detail_ == Detail::kNothing ? thread.name != StringId::kEmpty : IsWhole(thread);
  if (Raw(id) >= details_.size()) details_.resize(context_.model.threads.size());
  details_[Raw(id)] = is_known ? whole_detail_ : Detail::kText;
}

Status EventOutput::Finish() {
  std::erase_if(totals_, [](const EventTotal& total) { return total.count == 0; });
  if (whole_detail_ == Detail::kNothing && !totals_.empty()) batch_.Add({.time = last_time_});
  batch_.Flush();
  if (losses_.events > 0) context_.diagnostics.Add(kLostEvents, {.count = losses_.events});
  if (losses_.gaps > 0) context_.diagnostics.Add(kGaps, {.count = losses_.gaps});
  if (totals_.empty()) {
    return Empty("the trace has no events",
                 "Record again with at least one tag, such as `hitrace -t 5 sched app`.");
  }
  summary_.events.append_range(totals_);
  std::ranges::sort(summary_.events, [](const EventTotal& a, const EventTotal& b) {
    return std::tie(b.count, a.name) < std::tie(a.count, b.name);
  });
  absl::flat_hash_set<int32_t> tids;
  for (uint32_t index = 0; index < details_.size(); ++index) {
    if (details_[index] != Detail::kUnknown)
      tids.insert(context_.model.threads[ThreadId{index}].tid);
  }
  summary_.thread_count = tids.size();
  summary_.first_time = first_time_;
  summary_.last_time = last_time_;
  return Ok();
}

}  // namespace tracemill::hitrace
