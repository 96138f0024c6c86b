#include "readers/hitrace/profiler/embedded_samples.h"

#include <algorithm>

#include "model/events/event_stream.h"
#include "readers/perf/perf_reader.h"

namespace tracemill::hitrace {
namespace {

// The plugins of one session start and stop within seconds of each other.
constexpr uint64_t kNearEvents = 60'000'000'000;

constexpr Problem kFarFromEvents{
    "hiprofiler.samples-far-from-events", Severity::kWarning,
    "samples were taken more than a minute outside the trace's time, and are not among its lines",
    "FXT and pprof have them. Record with hiperf's `--clockid` set to the trace's clock."};

}  // namespace

EmbeddedSamples::EmbeddedSamples(const ReaderSetup& setup, const ClockSnapshot& clocks,
                                 const PluginData& recording)
    : setup_(setup),
      clocks_(clocks),
      has_events_((setup.summary.streams & kEventStream) != 0),
      keeps_only_near_events_(has_events_ && setup.out.events != nullptr &&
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
  if (far_from_events_ > 0)
    setup_.context.diagnostics.Add(kFarFromEvents, {.count = far_from_events_});
  Describe();
  return Work::kDone;
}

// From the samples' clock to the events'. It wraps where it is negative.
uint64_t EmbeddedSamples::Shift() const {
  const uint64_t from = clocks_.Of(own_summary_.clock);
  const uint64_t to = clocks_.Of(setup_.summary.clock);
  return has_events_ && from != 0 && to != 0 ? to - from : 0;
}

void EmbeddedSamples::OnSamples(std::span<const Sample> samples) {
  const uint64_t shift = Shift();
  shifted_.clear();
  for (Sample sample : samples) {
    sample.time = sample.time + shift;
    if (keeps_only_near_events_ && (sample.time + kNearEvents < setup_.summary.first_time ||
                                    sample.time > setup_.summary.last_time + kNearEvents)) {
      ++far_from_events_;
    } else {
      shifted_.push_back(sample);
    }
  }
  if (!shifted_.empty()) setup_.out.samples->OnSamples(shifted_);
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
