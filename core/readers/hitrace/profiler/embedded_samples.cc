#include "readers/hitrace/profiler/embedded_samples.h"

#include <algorithm>

#include "model/events/event_stream.h"
#include "readers/perf/perf_reader.h"

namespace tracemill::hitrace {
namespace {

// A wide margin for clocks that drift apart.
constexpr uint64_t kMargin = 60'000'000'000;

constexpr Problem kOtherClock{
    "hiprofiler.samples-on-another-clock", Severity::kWarning,
    "samples are dated before the profiler started, so they are on another clock than the trace, "
    "and are not among its lines",
    "FXT and pprof have them. Record with hiperf's `--clockid` set to the trace's clock."};
constexpr Problem kNotLinedUp{
    "hiprofiler.samples-not-lined-up", Severity::kNote,
    "the file has no clock readings to line the samples up with the events by",
    "They may be apart by as long as the device has slept. Record with hiperf's `--clockid` set to "
    "the trace's clock."};

}  // namespace

EmbeddedSamples::EmbeddedSamples(const ReaderSetup& setup, const ClockSnapshot& clocks,
                                 const PluginData& recording)
    : setup_(setup),
      clocks_(clocks),
      has_events_((setup.summary.streams & kEventStream) != 0),
      shares_lines_(has_events_ && setup.out.events != nullptr &&
                    setup.out.events->use() == EventUse::kCopy),
      source_(std::make_shared<SliceSource>(setup.source, recording.offset, recording.size)),
      own_summary_{.file = setup.summary.file} {}

Result<Work> EmbeddedSamples::Step() {
  if (!reader_) {
    const Streams out{.samples = setup_.out.samples == nullptr ? nullptr : this};
    reader_ =
        TM_TRY(kPerfFormat.open({source_, setup_.context, setup_.symbols, own_summary_, out}));
  }
  if (TM_TRY(reader_->Step()) == Work::kMore) return Work::kMore;
  if (left_out_ > 0) setup_.context.diagnostics.Add(kOtherClock, {.count = left_out_});
  // With readings that differ, it tells which names are of one clock.
  constexpr ClockSnapshot kKinds{1, 2, 3, 4};
  if (has_events_ && clocks_.boot == 0 &&
      kKinds.Of(own_summary_.clock) != kKinds.Of(setup_.summary.clock)) {
    setup_.context.diagnostics.Add(kNotLinedUp, {.count = 0});
  }
  Describe();
  return Work::kDone;
}

// From the samples' clock to the events'. It wraps where it is negative.
uint64_t EmbeddedSamples::Shift() const {
  const uint64_t from = clocks_.Of(own_summary_.clock);
  const uint64_t to = clocks_.Of(setup_.summary.clock);
  return has_events_ && from != 0 && to != 0 ? to - from : 0;
}

// The header's clocks were read as the profiler started, which no sample of the session precedes.
bool EmbeddedSamples::IsOnAnotherClock(Nanoseconds sample) const {
  const Nanoseconds start{clocks_.Of(setup_.summary.clock)};
  const Nanoseconds earliest = std::min(start, setup_.summary.first_time);
  return earliest > sample && earliest - sample > kMargin;
}

void EmbeddedSamples::OnSamples(std::span<const Sample> samples) {
  if (samples.empty()) return;
  const uint64_t shift = Shift();
  if (!is_left_out_) is_left_out_ = shares_lines_ && IsOnAnotherClock(samples.back().time + shift);
  if (*is_left_out_) {
    left_out_ += samples.size();
    return;
  }
  shifted_.assign_range(samples);
  for (Sample& sample : shifted_) sample.time = sample.time + shift;
  setup_.out.samples->OnSamples(shifted_);
}

// The recording says more of the device than the trace does.
void EmbeddedSamples::Describe() {
  Summary& summary = setup_.summary;
  Summary merged = own_summary_;
  merged.format = summary.format;
  merged.system = summary.system;
  merged.streams = summary.streams;
  merged.first_time = merged.first_time + Shift();
  merged.last_time = merged.last_time + Shift();
  if (!summary.events.empty()) {
    merged.clock = summary.clock;
    merged.unix_time = summary.unix_time;
    merged.first_time = std::min(merged.first_time, summary.first_time);
    merged.last_time = std::max(merged.last_time, summary.last_time);
    merged.thread_count = std::max(merged.thread_count, summary.thread_count);
  }
  merged.events.append_range(summary.events);
  merged.facts.append_range(summary.facts);
  summary = std::move(merged);
}

}  // namespace tracemill::hitrace
