#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/context.h"
#include "model/filters/filter_file.h"
#include "model/filters/patterns.h"
#include "model/filters/range_set.h"

namespace tracemill {

// The CPUs, threads and times that the options keep. All conditions must hold.
//
// The plumbing applies it to samples, slices, events and profiles. A reader needs one of its own
// only for what those streams do not show: the threads of branch data, or the CPU of a slice.
class Selection {
 public:
  static Result<Selection> From(const Context& context);

  bool limits_cpus() const { return !cpus_.is_all(); }
  bool limits_ids() const;
  bool limits_names() const;
  bool limits_times() const { return !times_.is_all() || file_lists_ids(); }
  bool keeps_all() const {
    return !limits_cpus() && !limits_ids() && !limits_names() && !limits_times();
  }

  // An unknown CPU is kept.
  bool KeepsCpu(uint32_t cpu) const { return cpu == Sample::kNoCpu || cpus_.Contains(cpu); }

  bool KeepsIds(int32_t pid, int32_t tid) const;

  // By ids and names. Each call runs the patterns: the one below decides once for each thread.
  bool KeepsThread(int32_t pid, int32_t tid, std::string_view name,
                   std::string_view process_name) const;
  bool KeepsThread(ThreadId thread) { return VerdictOn(thread).is_kept; }

  // The times that are kept of a thread, whatever its names. The result lasts as long as this.
  const RangeSet& TimesOf(ThreadId thread) { return *VerdictOn(thread).times; }

  bool Keeps(ThreadId thread, Nanoseconds time) {
    const Verdict& verdict = VerdictOn(thread);
    return verdict.is_kept && verdict.times->Contains(Raw(time));
  }

  // Fails if the filter file's times are of another clock than the input's.
  Status CheckClock(const Summary& input) const;

 private:
  struct Verdict {
    bool is_kept = false;
    const RangeSet* times = nullptr;  // Null until it is decided.
  };

  explicit Selection(const Model& model) : model_(&model) {}

  bool file_lists_ids() const { return file_ && !(file_->by_pid.empty() && file_->by_tid.empty()); }

  const Verdict& VerdictOn(ThreadId thread) {
    const bool is_known = Raw(thread) < verdicts_.size() && verdicts_[Raw(thread)].times != nullptr;
    return is_known ? verdicts_[Raw(thread)] : Decide(thread);
  }
  const Verdict& Decide(ThreadId id);

  const Model* model_;
  RangeSet cpus_;
  RangeSet include_pids_;
  RangeSet include_tids_;
  RangeSet exclude_pids_;
  RangeSet exclude_tids_;
  Patterns include_process_names_;
  Patterns include_thread_names_;
  Patterns exclude_process_names_;
  Patterns exclude_thread_names_;
  RangeSet times_;  // For all threads.
  std::optional<FilterFile> file_;

  std::vector<Verdict> verdicts_;   // By thread.
  std::deque<RangeSet> time_sets_;  // What the verdicts point to.
};

}  // namespace tracemill
