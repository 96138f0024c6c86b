#include "model/adapters/plumbing.h"

#include <algorithm>
#include <optional>

#include "model/adapters/input_lanes.h"
#include "model/adapters/late_parents.h"
#include "model/adapters/measures.h"
#include "model/adapters/samples_to_profile.h"
#include "model/adapters/samples_to_slices.h"
#include "model/adapters/slices_to_profile.h"
#include "model/events/event_stage.h"
#include "model/events/marks_to_slices.h"
#include "model/filters/idle_options.h"
#include "model/filters/sample_filter.h"
#include "model/filters/selection.h"
#include "model/filters/slice_filters.h"
#include "model/filters/stack_rewriter.h"

namespace tracemill {
namespace {

struct SampleFork final : SampleSink {
  void OnSamples(std::span<const Sample> samples) override {
    for (SampleSink* sink : sinks) sink->OnSamples(samples);
  }
  bool needs_names() const override { return std::ranges::any_of(sinks, &SampleSink::needs_names); }
  std::vector<SampleSink*> sinks;
};

struct SliceFork final : SliceSink {
  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override {
    for (SliceSink* sink : sinks) sink->OnSlices(info, events);
  }
  std::vector<SliceSink*> sinks;
};

class SelectedEvents final : public EventChoice {
 public:
  // Marks that become slices are better left to the slice filter, which cuts them at every range.
  SelectedEvents(Selection& selection, const StackRules& rules, bool become_slices)
      : selection_(selection),
        removed_(become_slices ? Patterns() : rules.removed_methods),
        chooses_times_(!become_slices) {}

  bool keeps_all() const { return selection_.keeps_all() && removed_.empty(); }

  bool KeepsThread(ThreadId thread) override { return selection_.KeepsThread(thread); }
  bool KeepsCpu(uint32_t cpu) override { return selection_.KeepsCpu(cpu); }
  bool limits_times() const override { return chooses_times_ && selection_.limits_times(); }
  const RangeSet& TimesOf(ThreadId thread) override { return selection_.TimesOf(thread); }
  bool KeepsSlice(std::string_view name) override { return !removed_.IsFoundIn(name); }

 private:
  Selection& selection_;
  Patterns removed_;
  bool chooses_times_;
};

//   samples ─ filter ─┬───────────────────────────────────────────────────── the writer's samples
//                     ├─ to slices ─ least duration ─┬─ input lanes ──────── the writer's slices
//                     └─ to profile ─────────────────│───────┬─ rewriter ─── the writer's profile
//   slices ─ late parents ─ filter ─ least duration ─┴─ to profile
//   events ─ stage ─ the writer's events, or else marks to slices
class Pipes final : public Plumbing {
 public:
  Pipes(Context& context, const Streams& writer, Selection selection, const StackRules& rules)
      : context_(context),
        writer_(writer),
        selection_(std::move(selection)),
        rewriter_(context.model, rules, StackRewriter::Use::kTotals),
        timeline_rewriter_(context.model, rules, StackRewriter::Use::kTimeline),
        choice_(selection_, rules, writer.events == nullptr) {
    inlets_.branches = writer.branches;
    inlets_.profile = writer.profile;
    inlets_.listing = writer.listing;
    if (writer.slices != nullptr) input_lanes_.emplace(context.model, *writer.slices);
    ConnectSamples();
    ConnectSlices();
    ConnectEvents();
  }

  Streams inlets() override { return inlets_; }

  Result<Work> Drain() override {
    if (event_stage_ && event_stage_->Drain() == Work::kMore) return Work::kMore;
    if (late_parents_ && late_parents_->Drain() == Work::kMore) return Work::kMore;
    if (samples_to_slices_) samples_to_slices_->Flush();
    if (input_lanes_) input_lanes_->EndInput();
    if (!context_.summaries.empty()) {
      TM_TRY(selection_.CheckClock(context_.summaries.back()));
      WarnOfIdleOptions(context_, writer_);
    }
    return Work::kDone;
  }

  Status Close() override {
    if (writer_.profile != nullptr) CompleteProfile(*writer_.profile);
    const bool filters = !selection_.keeps_all() || rewriter_.drops_stacks() ||
                         context_.options.min_duration_ns.has_value();
    if (!filters || HasDelivered()) return Ok();
    return Empty("the filters leave nothing to convert",
                 "Filter less. Times are nanoseconds on the recording's own clock.");
  }

 private:
  void ConnectSamples() {
    if (writer_.samples != nullptr) {
      sample_fork_.sinks.push_back(&own_samples_.emplace(rewriter_, *writer_.samples));
    } else if (input_lanes_) {
      samples_to_slices_.emplace(context_, WithLeastDuration(*input_lanes_, least_sampled_));
      sample_fork_.sinks.push_back(
          &charted_samples_.emplace(timeline_rewriter_, *samples_to_slices_));
    }
    if (writer_.profile != nullptr) {
      sample_fork_.sinks.push_back(&samples_to_profile_.emplace(context_.model, *writer_.profile));
    }
    if (sample_fork_.sinks.empty()) return;
    inlets_.samples = &sample_fork_;
    if (!selection_.keeps_all()) {
      inlets_.samples = &sample_filter_.emplace(context_.model, selection_, sample_fork_);
    }
  }

  void ConnectSlices() {
    if (input_lanes_) slice_fork_.sinks.push_back(&*input_lanes_);
    if (writer_.profile != nullptr) {
      slice_fork_.sinks.push_back(&slices_to_profile_.emplace(context_.model, *writer_.profile));
    }
    if (slice_fork_.sinks.empty()) return;
    SliceSink* next = &WithLeastDuration(slice_fork_, least_traced_);
    if (!selection_.keeps_all() || rewriter_.drops_frames()) {
      next = &slice_filter_.emplace(context_.model, selection_, rewriter_, *next);
    }
    inlets_.slices = &late_parents_.emplace(context_, *next);
  }

  void ConnectEvents() {
    EventSink* next = writer_.events;
    if (next == nullptr && inlets_.slices == nullptr) return;
    if (next == nullptr) {
      next = &marks_.emplace(context_.model, *inlets_.slices,
                             input_lanes_ ? EventUse::kSlices : EventUse::kTotals);
    }
    event_stage_ = EventStage::Create(context_, choice_.keeps_all() ? nullptr : &choice_, *next);
    inlets_.events = event_stage_.get();
  }

  SliceSink& WithLeastDuration(SliceSink& next, std::optional<LeastDuration>& place) {
    const uint64_t least = context_.options.min_duration_ns.value_or(0);
    return least == 0 ? next : place.emplace(context_.model, least, next);
  }

  void CompleteProfile(Profile& profile) {
    slices_to_profile_->Flush();
    rewriter_.Rewrite(profile, selection_);
    profile.default_measure = samples_to_profile_->main_measure().value_or(
        slices_to_profile_->main_measure().value_or(profile.default_measure));
    if (profile.measures.empty() || HasWeight(profile.measures[profile.default_measure])) return;
    for (size_t index = profile.measures.size(); index-- > 0;) {
      if (HasWeight(profile.measures[index])) profile.default_measure = index;
    }
  }

  bool HasDelivered() const {
    return writer_.branches != nullptr || writer_.listing != nullptr ||
           (own_samples_ && own_samples_->has_samples()) ||
           (writer_.events != nullptr && event_stage_->events_kept() > 0) ||
           (input_lanes_ && input_lanes_->has_slices()) ||
           (writer_.profile != nullptr && HasWeight(*writer_.profile));
  }

  Context& context_;
  Streams writer_;
  Streams inlets_;
  Selection selection_;
  StackRewriter rewriter_;
  StackRewriter timeline_rewriter_;
  std::optional<InputLanes> input_lanes_;

  std::optional<SampleFilter> sample_filter_;
  SampleFork sample_fork_;
  std::optional<SampleRewriter> own_samples_;
  std::optional<SampleRewriter> charted_samples_;
  std::optional<SamplesToSlices> samples_to_slices_;
  std::optional<LeastDuration> least_sampled_;
  std::optional<SamplesToProfile> samples_to_profile_;

  std::optional<LateParents> late_parents_;
  std::optional<SliceFilter> slice_filter_;
  std::optional<LeastDuration> least_traced_;
  SliceFork slice_fork_;
  std::optional<SlicesToProfile> slices_to_profile_;

  SelectedEvents choice_;
  std::optional<MarksToSlices> marks_;
  std::unique_ptr<EventStage> event_stage_;
};

}  // namespace

Result<std::unique_ptr<Plumbing>> Plumbing::Connect(Context& context, const Streams& writer) {
  Selection selection = TM_TRY(Selection::From(context));
  const StackRules rules = TM_TRY(StackRules::From(context.options));
  return std::make_unique<Pipes>(context, writer, std::move(selection), rules);
}

}  // namespace tracemill
