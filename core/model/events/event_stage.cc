#include "model/events/event_stage.h"

#include <algorithm>
#include <optional>

#include "model/events/event_batch.h"
#include "model/events/event_sorter.h"
#include "model/events/lost_ends.h"
#include "model/events/mark_balancer.h"
#include "model/events/partner_tally.h"
#include "model/events/scheduling.h"
#include "model/events/thread_directory.h"

namespace tracemill {
namespace {

constexpr int kEventsPerStep = 1 << 16;

bool HasFilter(const Options& options, const EventChoice* choice) {
  return choice != nullptr || options.begin_ns || options.end_ns || options.max_depth ||
         options.min_duration_ns;
}

// For a sink that wants all that was recorded: it only counts.
class CopyingStage final : public EventStage {
 public:
  CopyingStage(Context& context, EventSink& out) : context_(context), out_(out) {}

  void OnEvents(std::span<const TraceEvent> events) override {
    for (const TraceEvent& event : events) {
      if (event.is_mark) tally_.Add(event, context_.model.threads[event.thread].tid);
    }
    count_ += events.size();
    out_.OnEvents(events);
  }

  Work Drain() override {
    std::exchange(tally_, {}).Report(context_.diagnostics);
    return Work::kDone;
  }

  EventUse use() const override { return out_.use(); }
  uint64_t events_kept() const override { return count_; }

 private:
  Context& context_;
  EventSink& out_;
  PartnerTally tally_;
  uint64_t count_ = 0;
};

// One input's events that have to wait for its end: two passes over them, and a third to put a
// copy back in order, since a begin may only be written once its end is known.
class HeldEvents {
 public:
  HeldEvents(Context& context, EventChoice* choice, EventSink& out)
      : context_(context),
        choice_(choice),
        is_copy_(out.use() == EventUse::kCopy),
        threads_(context.model),
        held_(context.scratch),
        reordered_(context.scratch),
        balanced_(is_copy_ ? &reordered_ : &out),
        out_(&out) {}

  // Returns whether the event's thread is known in full.
  bool Learn(const TraceEvent& event) {
    end_of_trace_ = std::max(end_of_trace_, event.time);
    return threads_.Learn(event);
  }

  void Hold(TraceEvent event) {
    if (!is_copy_) event.prefix = {};
    held_.Add(event);
  }

  Work Step() {
    if (pass_ == Pass::kHolding) Start(Pass::kSurvey, held_);
    EventSorter& sorter = pass_ == Pass::kReorder ? reordered_ : held_;
    for (int count = 0; count < kEventsPerStep; ++count, ++number_) {
      const TraceEvent* const event = sorter.Next();
      if (event == nullptr) return EndPass();
      if (pass_ == Pass::kSurvey) {
        Survey(*event);
      } else if (pass_ == Pass::kBalance) {
        Balance(*event);
      } else {
        out_.AddCopy(*event);
      }
    }
    return Work::kMore;
  }

  uint64_t kept() const { return others_kept_ + balancer_->kept(); }

 private:
  enum class Pass : uint8_t { kHolding, kSurvey, kBalance, kReorder };

  void Start(Pass pass, EventSorter& sorter) {
    pass_ = pass;
    number_ = 0;
    sorter.Rewind();
  }

  Work EndPass() {
    if (pass_ == Pass::kSurvey) {
      std::exchange(tally_, {}).Report(context_.diagnostics);
      balancer_ = std::make_unique<MarkBalancer>(context_, choice_,
                                                 std::exchange(finder_, {}).Conclude(), balanced_);
      Start(Pass::kBalance, held_);
      return Work::kMore;
    }
    if (pass_ == Pass::kBalance) {
      balancer_->Finish(end_of_trace_);
      balanced_.Flush();
      Start(Pass::kReorder, reordered_);
      return Work::kMore;
    }
    out_.Flush();
    return Work::kDone;
  }

  void Survey(TraceEvent event) {
    if (!event.is_mark) return;
    event.thread = threads_.Resolve(event.thread);
    tally_.Add(event, context_.model.threads[event.thread].tid);
    finder_.Add(event, number_);
  }

  void Balance(TraceEvent event) {
    const ThreadId thread = threads_.Resolve(event.thread);
    if (!is_copy_) event.thread = thread;
    if (event.is_mark) {
      balancer_->Add(event, thread, number_);
    } else if (balancer_->Keeps(event, thread) || ConcernsAChosenThread(event)) {
      balanced_.AddCopy(event);
      ++others_kept_;
    }
  }

  // A thread's wake-ups, and half of its context switches, are logged under other threads.
  bool ConcernsAChosenThread(const TraceEvent& event) {
    const auto keeps = [&](const Task& task) {
      return task.tid != 0 && balancer_->Keeps(event, threads_.Resolve(task.tid, task.name));
    };
    if (const auto change = ParseContextSwitch(event)) {
      return keeps(change->previous) || keeps(change->next);
    }
    const std::optional<Task> woken = ParseWakeup(event);
    return woken && keeps(*woken);
  }

  Context& context_;
  EventChoice* choice_;
  bool is_copy_;
  ThreadDirectory threads_;
  EventSorter held_;
  EventSorter reordered_;
  EventBatch balanced_;
  EventBatch out_;
  PartnerTally tally_;
  LostEndFinder finder_;
  std::unique_ptr<MarkBalancer> balancer_;
  Pass pass_ = Pass::kHolding;
  uint64_t number_ = 0;
  uint64_t others_kept_ = 0;
  Nanoseconds end_of_trace_{};
};

class BalancingStage final : public EventStage {
 public:
  BalancingStage(Context& context, EventChoice* choice, EventSink& out)
      : context_(context),
        choice_(choice),
        out_(out),
        has_filter_(HasFilter(context.options, choice)) {}

  void OnEvents(std::span<const TraceEvent> events) override {
    if (!held_) held_ = std::make_unique<HeldEvents>(context_, choice_, out_);
    const bool wants_others = !WantsOnlyMarks(out_.use());
    passing_.clear();
    for (const TraceEvent& event : events) {
      const bool is_whole = held_->Learn(event);
      if (!event.is_mark && !wants_others) continue;
      // A filter by name has to wait too, as a later line may name the process.
      if (event.is_mark || has_filter_ || (!is_whole && !IsScheduling(event))) {
        held_->Hold(event);
      } else {
        passing_.push_back(event);
      }
    }
    if (!passing_.empty()) out_.OnEvents(passing_);
    kept_ += passing_.size();
  }

  Work Drain() override {
    if (!held_) return Work::kDone;
    if (held_->Step() == Work::kMore) return Work::kMore;
    kept_ += held_->kept();
    held_.reset();
    return Work::kDone;
  }

  EventUse use() const override { return out_.use(); }
  uint64_t events_kept() const override { return kept_; }

 private:
  Context& context_;
  EventChoice* choice_;
  EventSink& out_;
  bool has_filter_;
  std::unique_ptr<HeldEvents> held_;
  std::vector<TraceEvent> passing_;
  uint64_t kept_ = 0;
};

}  // namespace

std::unique_ptr<EventStage> EventStage::Create(Context& context, EventChoice* choice,
                                               EventSink& out) {
  if (out.use() == EventUse::kCopy && !HasFilter(context.options, choice)) {
    return std::make_unique<CopyingStage>(context, out);
  }
  return std::make_unique<BalancingStage>(context, choice, out);
}

}  // namespace tracemill
