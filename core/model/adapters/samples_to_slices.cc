#include "model/adapters/samples_to_slices.h"

#include <algorithm>

#include "model/adapters/measures.h"

namespace tracemill {
namespace {

constexpr size_t kBlockSize = 2048;
constexpr size_t kEnoughGaps = 32;
constexpr uint64_t kDefaultInterval = 250'000;  // 4,000 Hz, as both recorders have it.

FrameId WholeFunction(Model& model, FunctionId function) { return model.FrameOf(function); }

// A damaged file can hold any time and weight.
Nanoseconds Later(Nanoseconds time, uint64_t duration) {
  return time + std::min(duration, ~Raw(time));
}

}  // namespace

SamplesToSlices::SamplesToSlices(Context& context, SliceSink& out)
    : context_(context),
      model_(context.model),
      out_({.sink = &out}),
      functions_(model_, WholeFunction),
      charts_(model_) {}

void SamplesToSlices::OnSamples(std::span<const Sample> samples) {
  for (const Sample& sample : samples) {
    if (model_.events[sample.event].is_counter) continue;
    block_.push_back(sample);
    if (block_.size() == kBlockSize) DrawBlock();
  }
}

void SamplesToSlices::Flush() {
  DrawBlock();
  for (Chart& chart : charts_.all()) MoveTo(chart, {}, Later(chart.time, chart.interval));
  out_.Flush();
  charts_.Clear();
  events_.clear();
  has_plain_lane_ = false;
}

SamplesToSlices::EventFacts& SamplesToSlices::FactsOf(EventId event) {
  if (Raw(event) >= events_.size()) events_.resize(model_.events.size());
  EventFacts& facts = events_[Raw(event)];
  if (facts.is_known) return facts;
  const StringId name = model_.events[event].name;
  const bool has_calls = !context_.summaries.empty() &&
                         (context_.summaries.back().streams & (kEventStream | kSliceStream)) != 0;
  facts.is_known = true;
  facts.is_clock = UnitOfEvent(model_.strings[name]) == kNanosecondsUnit;
  if (std::exchange(has_plain_lane_, true) || has_calls || context_.mixes_formats) {
    facts.lane = name == StringId::kEmpty ? model_.strings.Intern("samples") : name;
  }
  return facts;
}

ThreadId SamplesToSlices::TrackOf(const Sample& sample) {
  const ThreadId thread = model_.stacks.thread(sample.stack);
  const StringId lane = FactsOf(sample.event).lane;
  if (lane == StringId::kEmpty) return thread;
  ThreadId& track = lanes_[{thread, lane}];
  if (track == ThreadId::kNone) {
    Thread in_lane = model_.threads[thread];
    in_lane.lane = lane;
    track = model_.threads.Intern(in_lane);
  }
  return track;
}

// An event that is no clock has its interval in the data alone: the median gap.
void SamplesToSlices::LearnGaps() {
  for (const Sample& sample : block_) {
    const Nanoseconds last = std::exchange(charts_[TrackOf(sample)].surveyed_time, sample.time);
    if (Raw(last) != 0 && sample.time > last)
      FactsOf(sample.event).gaps.push_back(sample.time - last);
  }
  for (EventFacts& facts : events_) {
    if (facts.gaps.size() < (facts.usual_gap == 0 ? 1 : kEnoughGaps)) continue;
    const auto median = facts.gaps.begin() + static_cast<ptrdiff_t>((facts.gaps.size() - 1) / 2);
    std::ranges::nth_element(facts.gaps, median);
    facts.usual_gap = *median;
    facts.gaps.clear();
  }
}

void SamplesToSlices::DrawBlock() {
  LearnGaps();
  for (const Sample& sample : block_) Draw(sample);
  block_.clear();
}

void SamplesToSlices::Draw(const Sample& sample) {
  const ThreadId thread = TrackOf(sample);
  Chart& chart = charts_[thread];
  const Nanoseconds time = std::max(sample.time, chart.time);
  // An off-CPU sample's length is measured, not guessed.
  if ((time - chart.time) / (chart.is_off_cpu ? 1 : 2) > chart.interval) {
    MoveTo(chart, {}, chart.time + chart.interval);
  }

  model_.stacks.Unfold(sample.stack, frames_);
  levels_.clear();
  for (size_t index = frames_.size(); index-- > 0;) {
    for (const FrameId level : functions_.Of(frames_[index])) levels_.push_back(level);
  }
  if (sample.is_off_cpu) {
    if (off_cpu_frame_ == FrameId::kNone) off_cpu_frame_ = model_.FrameNamed("[off-cpu]");
    levels_.push_back(off_cpu_frame_);
  }
  chart.thread = thread;
  MoveTo(chart, levels_, time);

  const EventFacts& facts = FactsOf(sample.event);
  chart.time = time;
  chart.is_off_cpu = sample.is_off_cpu;
  chart.interval = facts.usual_gap != 0 ? facts.usual_gap : kDefaultInterval;
  if ((facts.is_clock || sample.is_off_cpu) && sample.weight != 0) chart.interval = sample.weight;
}

void SamplesToSlices::MoveTo(Chart& chart, std::span<const FrameId> levels, Nanoseconds time) {
  const auto shared =
      static_cast<size_t>(std::ranges::mismatch(levels, chart.open).in1 - levels.begin());
  for (size_t open = chart.open.size(); open > shared; --open) {
    out_.Add({.time = time, .thread = chart.thread, .action = SliceAction::kExit});
  }
  for (const FrameId level : levels.subspan(shared)) {
    out_.Add({.time = time, .thread = chart.thread, .frame = level});
  }
  chart.open.assign(levels.begin(), levels.end());
}

}  // namespace tracemill
