#include "readers/perf/sample_tally.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/share.h"
#include "base/text.h"

namespace tracemill::perf {
namespace {

constexpr size_t kBinariesNamed = 3;

constexpr Problem kUnnamed{"perf.unnamed-samples", Severity::kWarning,
                           "samples are in code that has no name",
                           "Give the unstripped binaries as symbols. For the kernel of a "
                           "perf.data, give vmlinux or kallsyms."};

}  // namespace

void SampleTally::OnSamples(std::span<const Sample> samples) {
  const Model& model = context_.model;
  by_event_.resize(model.events.size());
  by_thread_.resize(model.threads.size());
  by_leaf_.resize(model.frames.size());
  for (const Sample& sample : samples) {
    if (model.events[sample.event].is_counter) continue;
    if (total_++ == 0) summary_.first_time = summary_.last_time = sample.time;
    summary_.first_time = std::min(summary_.first_time, sample.time);
    summary_.last_time =
        std::max(summary_.last_time, sample.time + (sample.is_off_cpu ? sample.weight : 0));
    ++by_event_[Raw(sample.event)];
    ++by_thread_[Raw(model.stacks.thread(sample.stack))];
    ++by_leaf_[Raw(model.stacks.frame(sample.stack))];
  }
  if (next_ != nullptr) next_->OnSamples(samples);
}

Status SampleTally::Finish() {
  if (total_ == 0) {
    return Empty("the recording has no samples",
                 "Record while the program is busy, for longer, or at a higher frequency.");
  }
  ReportEvents();
  ReportThreads();
  ReportBinaries();
  return Ok();
}

void SampleTally::ReportEvents() {
  Model& model = context_.model;
  for (EventTotal& event : summary_.events) {
    const size_t index = Raw(model.events.Intern({model.strings.Intern(event.name)}));
    // Several attrs can have one name.
    if (index < by_event_.size()) event.count = std::exchange(by_event_[index], 0);
  }
  std::erase_if(summary_.events, [](const EventTotal& event) { return event.count == 0; });
}

void SampleTally::ReportThreads() {
  absl::flat_hash_set<std::pair<int32_t, int32_t>> threads;
  for (uint32_t index = 0; index < by_thread_.size(); ++index) {
    const Thread& thread = context_.model.threads[ThreadId{index}];
    if (by_thread_[index] > 0) threads.emplace(thread.pid, thread.tid);
  }
  summary_.thread_count = threads.size();
}

void SampleTally::ReportBinaries() {
  Model& model = context_.model;
  std::vector<std::pair<uint64_t, BinaryId>> unnamed(model.binaries.size());
  uint64_t all_unnamed = 0;
  for (uint32_t index = 0; index < by_leaf_.size(); ++index) {
    const Frame& frame = model.frames[FrameId{index}];
    const BinaryId binary = model.mappings[frame.mapping].binary;
    if (by_leaf_[index] == 0 || binary == BinaryId::kNone) continue;
    model.ReportOf(binary).weight += by_leaf_[index];
    if (!frame.lines.empty()) continue;
    unnamed[Raw(binary)] = {unnamed[Raw(binary)].first + by_leaf_[index], binary};
    all_unnamed += by_leaf_[index];
  }
  if (all_unnamed == 0) return;

  std::ranges::sort(unnamed, std::greater());
  std::string heaviest;
  for (size_t rank = 0; rank < std::min(unnamed.size(), kBinariesNamed); ++rank) {
    const auto [count, binary] = unnamed[rank];
    if (count == 0) break;
    absl::StrAppend(&heaviest, rank == 0 ? "" : ", ",
                    BaseName(model.strings[model.binaries[binary].path]), " ",
                    Share(count, total_));
  }
  context_.diagnostics.Add(kUnnamed, {.count = all_unnamed, .detail = heaviest});
}

}  // namespace tracemill::perf
