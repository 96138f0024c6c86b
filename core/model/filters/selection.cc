#include "model/filters/selection.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace tracemill {
namespace {

// perf writes -1 for an id that it does not know. It is selected as 4294967295.
uint64_t AsNumber(int32_t id) { return static_cast<uint32_t>(id); }

// Words such as "0-3,6". With no words, `otherwise`.
Result<RangeSet> ParseNumbers(std::string_view option, const Options::Words& words,
                              const RangeSet& otherwise) {
  if (words.empty()) return otherwise;
  std::vector<RangeSet::Range> ranges;
  for (const std::string& word : words) {
    for (const std::string_view item : absl::StrSplit(word, ',')) {
      const size_t dash = item.find('-', 1);
      const std::string_view from = item.substr(0, dash);
      const std::string_view to = dash == std::string_view::npos ? from : item.substr(dash + 1);
      uint32_t first = ~0U;
      uint32_t last = ~0U;
      if (item != "-1" &&
          !(absl::SimpleAtoi(from, &first) && absl::SimpleAtoi(to, &last) && first <= last)) {
        return WrongUsage(absl::StrCat(option, ": '", item, "' is no number or range"),
                          "Give numbers and rising ranges, such as 0-3,6.");
      }
      ranges.push_back({.begin = first, .end = uint64_t{last} + 1});
    }
  }
  return RangeSet(std::move(ranges));
}

RangeSet NarrowedBy(const std::map<uint64_t, RangeSet>& listed, int32_t id, RangeSet times) {
  if (listed.empty()) return times;
  const auto entry = listed.find(AsNumber(id));
  return entry == listed.end() ? RangeSet() : times.Intersection(entry->second);
}

bool Passes(std::string_view name, const Patterns& included, const Patterns& excluded) {
  return (included.empty() || included.IsFoundIn(name)) && !excluded.IsFoundIn(name);
}

}  // namespace

Result<Selection> Selection::From(const Context& context) {
  const Options& options = context.options;
  Selection made(context.model);
  made.cpus_ = TM_TRY(ParseNumbers("--cpu", options.cpus, RangeSet::All()));
  made.include_pids_ = TM_TRY(ParseNumbers("--include-pid", options.include_pids, RangeSet::All()));
  made.include_tids_ = TM_TRY(ParseNumbers("--include-tid", options.include_tids, RangeSet::All()));
  made.exclude_pids_ = TM_TRY(ParseNumbers("--exclude-pid", options.exclude_pids, {}));
  made.exclude_tids_ = TM_TRY(ParseNumbers("--exclude-tid", options.exclude_tids, {}));
  made.include_process_names_ =
      TM_TRY(Patterns::Compile("--include-process-name", options.include_process_names));
  made.include_thread_names_ =
      TM_TRY(Patterns::Compile("--include-thread-name", options.include_thread_names));
  made.exclude_process_names_ =
      TM_TRY(Patterns::Compile("--exclude-process-name", options.exclude_process_names));
  made.exclude_thread_names_ =
      TM_TRY(Patterns::Compile("--exclude-thread-name", options.exclude_thread_names));

  made.times_ = RangeSet(
      {{.begin = options.begin_ns.value_or(0), .end = options.end_ns.value_or(RangeSet::kNoEnd)}});
  if (made.times_.empty()) {
    return WrongUsage("the time range ends before it begins",
                      "Give an end that is after the begin.");
  }
  if (!options.filter_file.empty()) {
    FilterFile file = TM_TRY(ParseFilterFile(options.filter_file));
    made.times_ = made.times_.Intersection(file.global);
    made.file_ = std::move(file);
  }
  return made;
}

bool Selection::limits_ids() const {
  return !include_pids_.is_all() || !include_tids_.is_all() || !exclude_pids_.empty() ||
         !exclude_tids_.empty();
}

bool Selection::limits_names() const {
  return !include_process_names_.empty() || !include_thread_names_.empty() ||
         !exclude_process_names_.empty() || !exclude_thread_names_.empty();
}

bool Selection::KeepsIds(int32_t pid, int32_t tid) const {
  return include_pids_.Contains(AsNumber(pid)) && !exclude_pids_.Contains(AsNumber(pid)) &&
         include_tids_.Contains(AsNumber(tid)) && !exclude_tids_.Contains(AsNumber(tid));
}

bool Selection::KeepsThread(int32_t pid, int32_t tid, std::string_view name,
                            std::string_view process_name) const {
  return KeepsIds(pid, tid) && Passes(name, include_thread_names_, exclude_thread_names_) &&
         Passes(process_name, include_process_names_, exclude_process_names_);
}

Status Selection::CheckClock(const Summary& input) const {
  if (!file_ || input.clock.empty() || input.clock == file_->clock) return Ok();
  return Fail(absl::StrCat("its times are of the clock '", input.clock,
                           "', and those of the filter file of '", file_->clock, "'"),
              absl::StrCat("Record with the filter file's clock. If the file's times are of the "
                           "recording's clock, begin it with the line: CLOCK ",
                           input.clock));
}

const Selection::Verdict& Selection::Decide(ThreadId id) {
  const Thread& thread = model_->threads[id];
  if (file_ && file_lists_ids()) {
    time_sets_.push_back(
        NarrowedBy(file_->by_tid, thread.tid, NarrowedBy(file_->by_pid, thread.pid, times_)));
  } else if (time_sets_.empty()) {
    time_sets_.push_back(times_);
  }
  if (Raw(id) >= verdicts_.size()) verdicts_.resize(model_->threads.size());
  return verdicts_[Raw(id)] = {
             .is_kept = KeepsThread(thread.pid, thread.tid, model_->strings[thread.name],
                                    model_->strings[thread.process_name]),
             .times = &time_sets_.back()};
}

}  // namespace tracemill
