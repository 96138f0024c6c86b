#include "model/events/event_stage.h"

#include <algorithm>
#include <optional>

#include "model/events/event_batch.h"
#include "model/events/event_sorter.h"
#include "model/events/lost_ends.h"
#include "model/events/mark_balancer.h"
#include "model/events/mark_table.h"
#include "model/events/partner_tally.h"
#include "model/events/scheduling.h"
#include "model/events/thread_directory.h"

namespace tracemill {
namespace {

constexpr int kEventsPerStep = 1 << 14;

bool HasFilter(const Options& options, const EventChoice* choice) {
  return choice != nullptr || options.max_depth || options.min_duration_ns;
}

// For a sink that wants all that was recorded: it only counts.
class CopyingStage final : public EventStage {
 public:
  CopyingStage(Context& context, EventSink& out) : context_(context), out_(out) {}

  void OnEvents(std::span<const TraceEvent> events) override {
    for (const TraceEvent& event : events) {
      if (!event.is_mark) continue;
      const int32_t tid = context_.model.threads[event.thread].tid;
      if (IsBegin(event.body)) {
        tally_.AddBegin(tid);
      } else if (IsEnd(event.body)) {
        tally_.AddEnd(tid);
      } else {
        tally_.AddOther(event);
      }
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
  HeldEvents(Context& context, EventChoice* choice, MarkTable& marks, EventSink& out)
      : context_(context),
        choice_(choice),
        marks_(marks),
        is_copy_(out.use() == EventUse::kCopy),
        wants_only_slices_(WantsOnlyMarks(out.use())),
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

  void Hold(const TraceEvent& event) {
    if (is_copy_) return held_.Add(event);
    const BodyId id = event.is_mark ? marks_.Intern(event.body) : BodyId::kNone;
    if (id != BodyId::kNone) return held_.AddKnownMark(event, id);
    TraceEvent bare = event;
    bare.prefix = {};
    held_.Add(bare);
  }

  Work Step() {
    if (pass_ == Pass::kHolding) Start(Pass::kSurvey, held_);
    EventSorter& sorter = pass_ == Pass::kReorder ? reordered_ : held_;
    for (int count = 0; count < kEventsPerStep; ++count, ++number_) {
      TraceEvent* const event = sorter.Next();
      if (event == nullptr) return EndPass();
      if (event->body_id != BodyId::kNone) event->body = marks_.body(event->body_id);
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

  uint64_t kept() const { return balanced_.total(); }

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

  void Survey(const TraceEvent& event) {
    if (!event.is_mark) return;
    const MarkOutline outline = marks_.OutlineOf(event);
    if (outline.kind == MarkKind::kText) return tally_.AddOther(event);
    const int32_t tid = context_.model.threads[event.thread].tid;
    outline.kind == MarkKind::kBegin ? tally_.AddBegin(tid) : tally_.AddEnd(tid);
    finder_.Add(outline, threads_.Resolve(event.thread), event.time, number_);
  }

  void Balance(TraceEvent& event) {
    const ThreadId thread = threads_.Resolve(event.thread);
    if (!is_copy_) event.thread = thread;
    if (event.is_mark) {
      const MarkOutline outline = marks_.OutlineOf(event);
      if (outline.kind != MarkKind::kText || !wants_only_slices_)
        balancer_->Add(event, outline, thread, number_);
    } else if (balancer_->Keeps(event, thread) || ConcernsAChosenThread(event)) {
      balanced_.AddCopy(event);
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
  MarkTable& marks_;
  bool is_copy_;
  bool wants_only_slices_;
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
  Nanoseconds end_of_trace_{};
};

class BalancingStage final : public EventStage {
 public:
  BalancingStage(Context& context, EventChoice* choice, EventSink& out)
      : context_(context),
        choice_(choice),
        out_(out),
        passing_(&out),
        has_filter_(HasFilter(context.options, choice)) {}

  void OnEvents(std::span<const TraceEvent> events) override {
    if (!held_) held_ = std::make_unique<HeldEvents>(context_, choice_, marks_, out_);
    const bool wants_others = !WantsOnlyMarks(out_.use());
    for (const TraceEvent& event : events) {
      const bool is_whole = held_->Learn(event);
      const bool may_pair = event.is_mark && !scan::StartsWith(event.body, "C|");
      if (!may_pair && !wants_others) continue;
      // A filter by name has to wait too, as a later line may name the process.
      if (may_pair || has_filter_ || (!is_whole && !IsScheduling(event))) {
        held_->Hold(event);
      } else {
        passing_.Add(event);
      }
    }
    passing_.Flush();
  }

  Work Drain() override {
    if (!held_) return Work::kDone;
    if (held_->Step() == Work::kMore) return Work::kMore;
    kept_ += held_->kept();
    held_.reset();
    return Work::kDone;
  }

  EventUse use() const override { return out_.use(); }
  bool takes_fields() const override { return !has_filter_ && out_.takes_fields(); }
  uint64_t events_kept() const override { return kept_ + passing_.total(); }

 private:
  Context& context_;
  EventChoice* choice_;
  EventSink& out_;
  EventBatch passing_;
  bool has_filter_;
  MarkTable marks_;
  std::unique_ptr<HeldEvents> held_;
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
