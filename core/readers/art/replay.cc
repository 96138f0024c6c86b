#include "readers/art/replay.h"

#include <algorithm>

namespace tracemill::art {

Replay::Replay(const Survey& survey, const Timing& timing, ThreadNames& names, MethodFrames& frames,
               SliceSink& sink)
    : timing_(timing),
      frames_(frames),
      deliver_{&sink,
               {.time_is_cpu = timing.time_is_cpu,
                .effort = timing.has_two_clocks ? Effort::kCpuNanoseconds : Effort::kNone}},
      batch_(kBatchSize) {
  lanes_.reserve(survey.threads().size());
  for (const Survey::ThreadFacts& facts : survey.threads()) {
    lanes_.push_back({.thread = names.Make(facts.id), .early_methods = facts.early_methods});
    lanes_by_id_[facts.id] = &lanes_.back();
  }
}

void Replay::Add(const Run& run) {
  const auto found = lanes_by_id_.find(run.thread);
  if (found == lanes_by_id_.end()) return;  // The file has changed since the first pass.
  Lane& lane = *found->second;
  if (!lane.has_started) Start(lane, run.records.front());
  for (auto rest = run.records;;) {
    const size_t plain = lane.stack.FollowPlain(rest);
    EmitPlain(lane, rest.first(plain));
    if (plain == rest.size()) break;
    EmitIrregularExit(lane, rest[plain]);
    rest = rest.subspan(plain + 1);
  }
  previous_time_ = lane.time.now();
}

void Replay::Finish() {
  for (const Lane& lane : lanes_) {
    if (!lane.has_started) continue;
    const size_t open = lane.stack.depth() + lane.early_methods.size();
    for (size_t index = 0; index < open; ++index) Emit(lane, SliceAction::kExitUnfinished);
    last_time_ = std::max(last_time_, lane.time.now());
  }
  Flush();
}

void Replay::Start(Lane& lane, const Record& first) {
  lane.has_started = true;
  lane.time =
      Clock(timing_, timing_.origin_ns, first.time, timing_.time_is_cpu ? 0 : previous_time_);
  lane.cpu = Clock(timing_, 0, first.cpu, 0);
  first_time_ = std::min(first_time_, lane.time.now());
  for (size_t index = lane.early_methods.size(); index > 0; --index) {
    Emit(lane, SliceAction::kEnterUncounted, frames_.Of(lane.early_methods[index - 1]));
  }
}

void Replay::EmitPlain(Lane& lane, std::span<const Record> records) {
  static_assert(Raw(SliceAction::kEnter) == 0);
  if (batch_count_ + records.size() > kBatchSize) Flush();
  // Copies, which the compiler can keep in registers.
  Clock time = lane.time;
  Clock cpu = lane.cpu;
  const ThreadId thread = lane.thread;
  SliceEvent* out = batch_.data() + batch_count_;
  for (const Record& record : records) {
    // An exit's frame is not needed, but to look it up costs less than to branch.
    *out++ = {.time = Nanoseconds{time.Read(record.time)},
              .effort = cpu.Read(record.cpu),
              .thread = thread,
              .frame = frames_.Of(record.method),
              .action = static_cast<SliceAction>(record.is_exit * Raw(SliceAction::kExit))};
  }
  batch_count_ += records.size();
  lane.time = time;
  lane.cpu = cpu;
}

void Replay::EmitIrregularExit(Lane& lane, const Record& record) {
  lane.time.Read(record.time);
  lane.cpu.Read(record.cpu);
  const CallStack::Exit exit = lane.stack.Resolve(record.method);
  if (exit.kind == CallStack::Exit::Kind::kIgnored) return;
  if (exit.kind == CallStack::Exit::Kind::kWithoutEntry) {
    if (lane.early_methods.empty()) return;
    lane.early_methods = lane.early_methods.subspan(1);
  }
  for (size_t index = 0; index <= exit.skipped; ++index) Emit(lane, SliceAction::kExit);
}

void Replay::Emit(const Lane& lane, SliceAction action, FrameId frame) {
  if (batch_count_ == kBatchSize) Flush();
  batch_[batch_count_++] = {.time = Nanoseconds{lane.time.now()},
                            .effort = lane.cpu.now(),
                            .thread = lane.thread,
                            .frame = frame,
                            .action = action};
}

void Replay::Flush() {
  if (batch_count_ > 0) deliver_(std::span(batch_).first(batch_count_));
  batch_count_ = 0;
}

}  // namespace tracemill::art
