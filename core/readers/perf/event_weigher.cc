#include "readers/perf/event_weigher.h"

namespace tracemill::perf {
namespace {

// 0 where the kernel keeps changing it to hold a frequency.
uint64_t PeriodOf(const Attr& attr) {
  constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;
  const uint64_t value = attr.period_or_frequency;
  if (!attr.Has(AttrFlag::kFrequency)) return value;
  return IsClock(attr) && value != 0 ? kNanosecondsPerSecond / value : 0;
}

}  // namespace

void EventWeigher::Weigh(const SampleRecord& record, std::vector<Sample>& samples) {
  samples.clear();
  const Sample sample{.time = record.id.time,
                      .weight = record.period,
                      .event = EventOf(*record.attr),
                      .cpu = record.id.cpu};
  const bool has_counters = record.counters.id_at != 0;
  // In Linux perf the leader of a group only says when to read the members, itself among them.
  const bool is_leader = has_counters && recording_.recorder() == Recorder::kLinuxPerf;
  if (!is_leader) samples.push_back(sample);
  if (is_leader || (has_counters && context_.options.show_event_counters)) {
    AddCounters(record, sample, samples);
  }
}

EventId EventWeigher::EventOf(const Attr& attr) {
  if (attr.index >= events_.size()) [[unlikely]]
    ListEvents();
  return events_[attr.index];
}

// Not before the first sample: records ahead of it can name events, and in a pipe add some.
void EventWeigher::ListEvents() {
  Model& model = context_.model;
  while (events_.size() < recording_.attrs().all().size()) {
    const Attr& attr = recording_.attrs().all()[events_.size()];
    const StringId name = model.strings.Intern(recording_.EventName(attr));
    events_.push_back(model.events.Intern({name}));
    summary_.events.push_back({.name = std::string(model.strings[name]), .period = PeriodOf(attr)});
  }
}

void EventWeigher::AddCounters(const SampleRecord& record, Sample sample,
                               std::vector<Sample>& samples) {
  Model& model = context_.model;
  const bool is_linux_perf = recording_.recorder() == Recorder::kLinuxPerf;
  // Threads that inherit an event share its id, but each reads a total of its own.
  const int32_t tid = record.attr->Has(AttrFlag::kInherit) ? record.id.tid : 0;
  for (size_t index = 0; index < record.counters.size(); ++index) {
    const Attr* const attr = recording_.attrs().Find(record.counters.id(index));
    if (attr == nullptr) continue;
    const uint64_t total = record.counters.total(index);
    const uint64_t before = std::exchange(totals_[{record.counters.id(index), tid}], total);
    sample.weight = total >= before ? total - before : total;  // A tid can be used again.
    sample.event = EventOf(*attr);
    if (!is_linux_perf) {
      sample.event = model.events.Intern({model.events[sample.event].name, true});
    } else if (sample.weight == 0) {
      continue;
    }
    samples.push_back(sample);
  }
}

}  // namespace tracemill::perf
