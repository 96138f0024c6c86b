#include "readers/perf/off_cpu.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "model/adapters/measures.h"

namespace tracemill::perf {
namespace {

constexpr size_t kMaxWakeUpsAhead = 1024;

constexpr std::string_view kRecordWaits =
    "Record with simpleperf's --trace-offcpu, or with hiperf's --offcpu.";

constexpr Problem kNoWaits{"perf.no-off-cpu", Severity::kWarning,
                           "the recording has no off-CPU samples, so it shows time on the CPU only",
                           kRecordWaits};
constexpr Problem kOpenWaits{"perf.open-waits", Severity::kNote,
                             "waits had not ended when the recording did, and were left out", ""};

}  // namespace

Result<OffCpuMode> ChooseOffCpuMode(Context& context, bool has_waits, std::string_view sampled) {
  const std::string_view asked = context.options.trace_offcpu;
  if (!has_waits) {
    if (asked == "off-cpu") {
      return Empty("the recording has no off-CPU samples", std::string(kRecordWaits));
    }
    if (!asked.empty() && asked != "on-cpu") context.diagnostics.Add(kNoWaits, {.count = 0});
    return OffCpuMode::kNone;
  }
  if (asked == "on-cpu") return OffCpuMode::kOnCpu;
  if (asked == "off-cpu") return OffCpuMode::kOffCpu;
  if (asked == "on-off-cpu") return OffCpuMode::kApart;
  if (UnitOfEvent(sampled) == kNanosecondsUnit) return OffCpuMode::kMixed;
  if (asked.empty()) return OffCpuMode::kApart;
  return Fail(absl::StrCat("waits are in nanoseconds, and cannot be added to ", sampled),
              "Use --trace-offcpu on-off-cpu, or record with -e cpu-clock.");
}

OffCpuPairer::OffCpuPairer(OffCpuMode mode, Model& model, std::string_view sampled,
                           SampleSink& sink)
    : mode_(mode), out_({&sink}) {
  if (mode == OffCpuMode::kNone) return;
  switch_event_ = model.events.Intern({model.strings.Intern(kSwitchEvent)});
  wait_event_ = mode == OffCpuMode::kMixed ? model.events.Intern({model.strings.Intern(sampled)})
                                           : switch_event_;
}

void OffCpuPairer::AddWakeUp(int32_t tid, Nanoseconds time) {
  if (mode_ == OffCpuMode::kNone) return;
  Waiter& waiter = waiters_[tid];
  if (waiter.stop && waiter.stop->time <= time) EndWait(waiter, time);
  if (waiter.wake_ups.size() == kMaxWakeUpsAhead) waiter.wake_ups.pop_front();
  waiter.wake_ups.push_back(time);
}

void OffCpuPairer::Finish(Diagnostics& diagnostics) {
  out_.Flush();
  const auto open = static_cast<uint64_t>(std::ranges::count_if(
      waiters_, [](const auto& entry) { return entry.second.stop.has_value(); }));
  if (open > 0) diagnostics.Add(kOpenWaits, {.count = open});
}

void OffCpuPairer::Pair(int32_t tid, const Sample& sample) {
  Waiter& waiter = waiters_[tid];
  if (waiter.stop) EndWait(waiter, sample.time);
  std::deque<Nanoseconds>& wake_ups = waiter.wake_ups;
  while (!wake_ups.empty() && wake_ups.front() <= sample.time) wake_ups.pop_front();
  if (sample.event != switch_event_) {
    if (mode_ != OffCpuMode::kOffCpu) out_.Add(sample);
  } else if (mode_ != OffCpuMode::kOnCpu) {
    waiter.stop = sample;
    if (!wake_ups.empty()) EndWait(waiter, wake_ups.front());
  }
}

void OffCpuPairer::EndWait(Waiter& waiter, Nanoseconds time) {
  Sample wait = *waiter.stop;
  waiter.stop.reset();
  wait.weight = time > wait.time ? time - wait.time : 1;
  wait.event = wait_event_;
  wait.is_off_cpu = true;
  out_.Add(wait);
}

}  // namespace tracemill::perf
