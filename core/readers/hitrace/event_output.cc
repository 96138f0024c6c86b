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

bool IsSurelyClean(std::string_view text) {
  while (true) {
    text.remove_prefix(scan::FindUnusual(text));
    if (!StartsWithEastAsian(text)) return text.empty();
    while (StartsWithEastAsian(text)) text.remove_prefix(3);
  }
}

}  // namespace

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

uint64_t& EventOutput::CountOf(std::string_view name) {
  if (const auto known = counts_.find(name); known != counts_.end()) return known->second;
  return counts_[counts_.size() < kMaxCountedNames ? name : "[others]"];
}

Status EventOutput::Finish() {
  batch_.Flush();
  if (losses_.events > 0) context_.diagnostics.Add(kLostEvents, {.count = losses_.events});
  if (losses_.gaps > 0) context_.diagnostics.Add(kGaps, {.count = losses_.gaps});
  if (marks_ > 0) counts_[kMarkEvent] = marks_;
  if (counts_.empty()) {
    return Empty("the trace has no events",
                 "Record again with at least one tag, such as `hitrace -t 5 sched app`.");
  }
  for (const auto& [name, count] : counts_)
    summary_.events.push_back({.name = name, .count = count});
  std::ranges::sort(summary_.events, [](const EventTotal& a, const EventTotal& b) {
    return std::tie(b.count, a.name) < std::tie(a.count, b.name);
  });
  absl::flat_hash_set<int32_t> tids;
  for (uint32_t index = 0; index < has_thread_.size(); ++index) {
    if (has_thread_[index] != 0) tids.insert(context_.model.threads[ThreadId{index}].tid);
  }
  summary_.thread_count = tids.size();
  summary_.first_time = first_time_;
  summary_.last_time = last_time_;
  return Ok();
}

}  // namespace tracemill::hitrace
