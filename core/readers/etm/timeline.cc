#include "readers/etm/timeline.h"

#include <algorithm>
#include <map>

#include "readers/etm/flow_lane.h"

namespace tracemill::etm {
namespace {

constexpr Nanoseconds kEndOfTime{~uint64_t{0}};

constexpr auto kIsLater = [](const auto& a, const auto& b) {
  return std::tie(a.run.key, a.number) > std::tie(b.run.key, b.number);
};

}  // namespace

class Timeline::PacedLane final : public Lane {
 public:
  PacedLane(Timeline& timeline, Timeline::Feed& feed, const Unit& unit, const AuxBlock& block)
      : timeline_(timeline),
        feed_(feed),
        number_(timeline.lane_count_++),
        pacer_(timeline.clock_, timeline.pace_,
               block.start_time != Nanoseconds{} ? block.start_time : block.end_time),
        flow_(unit, block, timeline.input_, timeline.target_, &pacer_.waiting()) {
    timeline_.lanes_.push_back(this);
  }
  ~PacedLane() override { std::erase(timeline_.lanes_, this); }

  void Feed(Bytes bytes) override {
    flow_.Feed(bytes);
    pacer_.PaceStamped();
    HandOver();
  }

  void End(LaneEnd end) override {
    flow_.End(end);
    pacer_.PaceAll();
    HandOver();
  }

  // The thread shows on another CPU at `time`, so what it did here before is all that it will do.
  bool GiveUp(ThreadId thread, Nanoseconds time) {
    if ((timeline_.is_merging_ && pacer_.now() > time) || !pacer_.Holds(thread)) return false;
    if (flow_.walker().running() == thread && pacer_.is_unbroken()) flow_.walker().Pause();
    pacer_.PaceUnbroken();
    for (Run& run : pacer_.runs())
      run.key = std::min(run.key, time - std::min(Raw(time), uint64_t{1}));
    const bool has_runs = !pacer_.runs().empty();
    timeline_.Hold(pacer_.runs(), number_);
    return has_runs;
  }

  uint64_t number() const { return number_; }

 private:
  void HandOver() {
    feed_.latest = std::max(feed_.latest, pacer_.now());
    // All keys are then equal, and later than those of GiveUp.
    if (!timeline_.is_merging_) {
      for (Run& run : pacer_.runs()) run.key = kEndOfTime;
    }
    timeline_.Hold(pacer_.runs(), number_);
    if (!timeline_.is_merging_) timeline_.PlayUpTo(kEndOfTime);
  }

  Timeline& timeline_;
  Timeline::Feed& feed_;
  uint64_t number_;
  Pacer pacer_;
  FlowLane flow_;
};

Timeline::Timeline(TraceInput& input, Target& target, const Clock& clock, CallStacks& stacks)
    : input_(input),
      target_(target),
      clock_(clock),
      stacks_(stacks),
      is_merging_(clock.has_timestamps()) {
  const TraceIndex& index = input.index;
  std::map<uint32_t, std::vector<const AuxBlock*>> blocks_by_cpu;
  const bool is_by_cpu = is_merging_ && !index.has_buffers_by_thread();
  for (const AuxBlock& block : index.blocks()) {
    blocks_by_cpu[is_by_cpu ? index.UnitOf(block).cpu : 0].push_back(&block);
  }
  for (auto& [cpu, blocks] : blocks_by_cpu) {
    Feed& feed = feeds_.emplace_back();
    feed.cursor = std::make_unique<TraceCursor>(
        input, std::move(blocks), [this, &feed](const Unit& unit, const AuxBlock& block) {
          return std::make_unique<PacedLane>(*this, feed, unit, block);
        });
  }
}

Timeline::~Timeline() = default;

uint64_t Timeline::Advance() {
  uint64_t passed = 0;
  if (Feed* const feed = Laggard()) {
    feed->settled = feed->latest;
    passed = feed->cursor->Advance();
  }
  const Feed* const laggard = Laggard();
  is_done_ = laggard == nullptr;
  PlayUpTo(is_done_ ? kEndOfTime : laggard->settled);
  return passed;
}

Timeline::Feed* Timeline::Laggard() {
  Feed* laggard = nullptr;
  for (Feed& feed : feeds_) {
    if (!feed.cursor->done() && (laggard == nullptr || feed.settled < laggard->settled))
      laggard = &feed;
  }
  return laggard;
}

void Timeline::Hold(std::vector<Run>& runs, uint64_t lane) {
  for (Run& run : runs) {
    held_events_ += run.events.size();
    held_.push_back({std::move(run), run_count_++, lane});
    std::ranges::push_heap(held_, kIsLater);
  }
  runs.clear();
}

void Timeline::PlayUpTo(Nanoseconds time) {
  while (!held_.empty() && (held_.front().run.key <= time || held_events_ > kMaxHeldEvents)) {
    const HeldRun& next = held_.front();
    if (next.run.events.front().kind == FlowKind::kResume &&
        TakeFromOtherLanes(next.run.thread, next.run.key, next.lane)) {
      continue;
    }
    std::ranges::pop_heap(held_, kIsLater);
    const Run& run = held_.back().run;
    stacks_.Play(run.thread, run.events);
    held_events_ -= run.events.size();
    held_.pop_back();
  }
}

// A CPU that has gone idle may still wait for a timestamp to pace the thread's last events with.
bool Timeline::TakeFromOtherLanes(ThreadId thread, Nanoseconds time, uint64_t lane) {
  return std::ranges::any_of(lanes_, [&](PacedLane* other) {
    return other->number() != lane && other->GiveUp(thread, time);
  });
}

}  // namespace tracemill::etm
