#include "readers/art/survey.h"

#include <algorithm>

#include "readers/art/limits.h"

namespace tracemill::art {
namespace {

constexpr uint64_t kRecordsCompared = 2000;  // Of each thread.

bool AtOneTime(const Record& a, const Record& b) { return a.time == b.time && a.cpu == b.cpu; }

}  // namespace

Status Survey::Add(const Run& run) {
  const auto [entry, is_new] = indexes_.try_emplace(run.thread, threads_.size());
  if (is_new) {
    TM_TRY(Within(kMaxThreads, indexes_.size()));
    threads_.push_back({.id = run.thread, .first_time = run.records.front().time});
  }
  ThreadFacts& thread = threads_[entry->second];
  if (thread.record_count < kRecordsCompared) NoteSignsOfSampling(thread, run.records);
  thread.record_count += run.records.size();
  totals_.records += run.records.size();

  for (auto rest = run.records;; rest = rest.subspan(1)) {
    rest = rest.subspan(thread.stack.FollowPlain(rest));
    if (rest.empty()) break;
    const CallStack::Exit exit = thread.stack.Resolve(rest.front().method);
    totals_.lost_exits += exit.skipped;
    if (exit.kind == CallStack::Exit::Kind::kIgnored) ++totals_.ignored_exits;
    if (exit.kind == CallStack::Exit::Kind::kWithoutEntry) {
      ++totals_.exits_without_entry;
      thread.early_methods.push_back(rest.front().method);
    }
  }
  return Within(kMaxDepth, thread.stack.depth() + thread.early_methods.size());
}

void Survey::NoteSignsOfSampling(ThreadFacts& thread, std::span<const Record> records) {
  if (thread.record_count == 0 && records.size() > 1) {
    thread.opens_with_stack = records[1].is_exit == 0 && AtOneTime(records[0], records[1]);
  }
  for (size_t index = 1; index < records.size(); ++index) {
    ++pairs_compared_;
    if (AtOneTime(records[index - 1], records[index])) ++pairs_at_one_time_;
  }
}

// Equal times alone prove nothing: a coarse clock gives them too.
bool Survey::LooksSampled(const Findings& findings) const {
  const auto opening = std::ranges::count(threads_, true, &ThreadFacts::opens_with_stack);
  return !findings.has_unwinds && totals_.exits_without_entry == 0 &&
         static_cast<size_t>(opening) * 2 > threads_.size() &&
         pairs_at_one_time_ * 2 > pairs_compared_;
}

bool Survey::EveryThreadStartsAtZero() const {
  return std::ranges::all_of(threads_, [](const auto& thread) { return thread.first_time == 0; });
}

}  // namespace tracemill::art
