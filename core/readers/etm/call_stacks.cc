#include "readers/etm/call_stacks.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "readers/etm/block_cache.h"

namespace tracemill::etm {
namespace {

using Kind = Routine::Kind;

constexpr SliceInfo kSliceInfo{
    .effort = Effort::kInstructions, .late_parents = true, .adoption_is_call = true};
constexpr uint64_t kCallSize = 4;

std::string ExceptionName(uint16_t number) {
  constexpr std::array<std::string_view, 16> kNames = {
      "reset",     "debug halt",        "system call", "trap", "system error",
      "",          "instruction debug", "data debug",  "",     "",
      "alignment", "instruction fault", "data fault",  "",     "IRQ",
      "FIQ"};
  const bool is_named = number < kNames.size() && !kNames[number].empty();
  return absl::StrCat("[exception: ", is_named ? kNames[number] : absl::StrCat(number), "]");
}

// A system call that a signal has interrupted starts again.
bool GoesOnAt(const BasicBlock* resume, const BasicBlock& to) {
  return resume->StartsWith(to) || (resume->cache == to.cache && resume->routine == to.routine &&
                                    resume->start - to.start <= kCallSize);
}

// With no vmlinux, a handler cannot be told from the kernel code that it interrupts.
bool AreOpaqueKernel(const BasicBlock& a, const BasicBlock& b) {
  return a.is_opaque() && b.is_opaque() && a.routine->is_kernel && b.routine->is_kernel;
}

// As the place does that setjmp returns to.
bool FollowsCall(const BasicBlock& block) {
  const BasicBlock& before = block.cache->BlockAt(block.start - kCallSize, block.mode);
  return before.transfer == Transfer::kCall && block.Follows(before) &&
         before.routine == block.routine;
}

}  // namespace

CallStacks::CallStacks(Model& model, SliceSink& sink, bool has_made_up_times)
    : model_(model),
      slices_({&sink, kSliceInfo}),
      has_made_up_times_(has_made_up_times),
      stacks_(model) {
  const FrameId frame = model.FrameNamed("[not traced]");
  untraced_routines_ = {Routine{.kind = Kind::kOpaque, .frame = frame},
                        Routine{.kind = Kind::kOpaque, .is_kernel = true, .frame = frame}};
}

[[gnu::always_inline]] inline void CallStacks::Push(const Routine& routine, FrameId frame,
                                                    const BasicBlock* link, SliceAction action) {
  if (stack_->frames.size() == kMaxDepth) [[unlikely]] {
    ++too_deep_;
    EndStretch();
  }
  stack_->now = time_;
  stack_->frames.push_back({&routine, link});
  calls_ += routine.kind <= Kind::kUnnamed;
  Emit(action, frame);
}

[[gnu::always_inline]] inline void CallStacks::Enter(const BasicBlock& block,
                                                     const BasicBlock* link) {
  const Routine& routine = *block.routine;
  const bool is_unnamed_entry = routine.kind == Kind::kUnnamed && link != nullptr;
  Push(routine, is_unnamed_entry ? UnnamedFrame(block) : routine.frame, link, SliceAction::kEnter);
}

[[gnu::always_inline]] inline void CallStacks::PopTo(size_t depth) {
  stack_->now = time_;
  for (; stack_->frames.size() > depth; stack_->frames.pop_back()) Emit(SliceAction::kExit);
}

void CallStacks::Play(ThreadId thread, std::span<const FlowEvent> events) {
  Stack& stack = *(stack_ = &stacks_[thread]);
  stack.thread = thread;
  const Nanoseconds start{events.front().value};
  const uint64_t delay = has_made_up_times_ && start < stack.now ? stack.now - start : 0;
  const uint64_t instructions_before = stack.instructions;
  for (const FlowEvent& event : events) {
    stack.instructions += event.instructions;
    time_ = std::max(stack.now, Nanoseconds{event.value + delay});
    // Nearly all events are plain calls and returns.
    if (event.from != nullptr && event.kind == FlowKind::kArrive && !stack.frames.empty() &&
        top().routine == event.from->routine) {
      const BasicBlock& to = *event.to;
      if (event.from->transfer == Transfer::kCall && to.is_entry()) {
        Enter(to, event.from);
        continue;
      }
      if (event.from->transfer == Transfer::kReturn && top().link != nullptr &&
          to.Follows(*top().link)) {
        PopTo(stack.frames.size() - 1);
        continue;
      }
    }
    Take(event);
  }
  if (!stack.pause) stack.now = time_;
  instructions_ += stack.instructions - instructions_before;
  if (stack.has_stretch) first_time_ = std::min(first_time_, start);
  last_time_ = std::max(last_time_, stack.now);
}

void CallStacks::Take(const FlowEvent& event) {
  // A gap that shows only when the thread goes on ends its frames where it paused.
  if (!stack_->pause && event.kind != FlowKind::kResume) stack_->now = time_;
  if (event.kind == FlowKind::kArrive) {
    stack_->pause ? ArriveAfterPause(*event.to) : Arrive(event.from, *event.to);
  } else if (event.kind == FlowKind::kException) {
    if (stack_->frames.empty()) Restart(*event.to);
    const Routine& routine = ExceptionRoutine(event.exception_number);
    Push(routine, routine.frame, event.to, SliceAction::kEnter);
  } else if (event.kind == FlowKind::kResume) {
    // Without a pause, the thread seems to run on two CPUs at once.
    if (event.is_loss || !stack_->pause) Gap();
  } else if (event.kind == FlowKind::kPause) {
    Pause(event);
  }
}

void CallStacks::Pause(const FlowEvent& event) {
  stack_->pause = event;
  if (event.is_loss) return Gap();
  if (event.from == nullptr || event.from->transfer != Transfer::kExceptionReturn) return;
  // User code is not traced, or not all of it.
  stack_->pause = FlowEvent{};
  const std::optional<size_t> exception = FindException();
  if (exception && stack_->frames[*exception].link->routine->is_kernel)
    return PopTo(*exception + 1);
  PopTo(exception ? *exception + 1 : 0);
  if (stack_->frames.empty()) EndStretch();
}

void CallStacks::ArriveAfterPause(const BasicBlock& to) {
  const FlowEvent pause = *std::exchange(stack_->pause, {});
  if (stack_->frames.empty() || top().routine->kind >= Kind::kOpaque) return Arrive(nullptr, to);
  if (pause.to != nullptr && pause.to->StartsWith(to)) return Arrive(pause.from, to);
  if (pause.from == nullptr) return Restart(to);
  // The last branch left the addresses that are traced.
  const Nanoseconds arrival = std::exchange(time_, stack_->now);
  Arrive(pause.from, {.routine = &untraced_routines_[top().routine->is_kernel]});
  time_ = arrival;
  Arrive(nullptr, to);
}

void CallStacks::Arrive(const BasicBlock* from, const BasicBlock& to) {
  if (stack_->frames.empty()) return Restart(to);
  const Routine& routine = *top().routine;
  if (routine.kind == Kind::kException) return ArriveFromException(to);
  if (routine.is_kernel && !to.routine->is_kernel) return ReturnFromException(to);
  if (routine.kind == Kind::kOpaque) return ArriveFromOpaque(to);
  switch (from != nullptr ? from->transfer : Transfer::kNone) {
    case Transfer::kCall:
      // A call of the next instruction only reads the program counter.
      if (to.is_entry() || !to.Follows(*from)) Enter(to, from);
      break;
    case Transfer::kReturn:
      Return(to);
      break;
    case Transfer::kExceptionReturn:
      ReturnFromException(to);
      break;
    case Transfer::kJump:
    case Transfer::kNone:
      Jump(from, to);
      break;
  }
}

void CallStacks::ArriveFromException(const BasicBlock& to) {
  if (AreOpaqueKernel(*top().link, to)) return PopTo(stack_->frames.size() - 1);
  if (to.routine->is_kernel && !top().link->StartsWith(to)) return Enter(to, nullptr);
  ReturnFromException(to);
}

void CallStacks::ReturnFromException(const BasicBlock& to) {
  const bool leaves_kernel = !to.routine->is_kernel;
  const std::optional<size_t> exception = FindFrame([&](const OpenFrame& frame) {
    return frame.routine->kind == Kind::kException &&
           !(leaves_kernel && frame.link->routine->is_kernel);
  });
  if (!exception) return ReturnToUnseen(to);
  if (!GoesOnAt(stack_->frames[*exception].link, to)) return Restart(to);
  PopTo(*exception);
  stack_->frames.empty() ? Restart(to) : Jump(nullptr, to);
}

// What happened in between is not known, so the place must tell.
void CallStacks::ArriveFromOpaque(const BasicBlock& to) {
  if (to.is_opaque()) return Jump(nullptr, to);
  const std::optional<size_t> exception = to.routine->is_kernel ? FindException() : std::nullopt;
  if (exception && stack_->frames[*exception].link->StartsWith(to)) return PopTo(*exception);
  if (ReturnThroughCall(to)) return;
  if (to.is_entry()) return Enter(to, nullptr);
  if (UnwindTo(*to.routine)) return;
  if (stack_->frames.size() == 1) return ReturnToUnseen(to);
  // A module's calls into the kernel cannot be followed, and are found again in their middle.
  if (to.routine->is_kernel) return Enter(to, nullptr);
  Restart(to);
}

void CallStacks::Jump(const BasicBlock* from, const BasicBlock& to) {
  if (top().routine == to.routine) return;
  if (!to.is_entry() && !to.is_opaque()) {
    // 32-bit code also returns by plain jumps.
    if (from != nullptr && from->is_indirect && ReturnThroughCall(to)) return;
    if (to.routine->kind == Kind::kFunction && UnwindTo(*to.routine)) return;
    if (from != nullptr && from->is_indirect && FollowsCall(to)) return ReturnToUnseen(to);
  }
  const BasicBlock* const link = top().link;
  PopTo(stack_->frames.size() - 1);
  Enter(to, link);
}

void CallStacks::Return(const BasicBlock& to) {
  if (ReturnThroughCall(to)) return;
  PopTo(stack_->frames.size() - 1);
  if (UnwindTo(*to.routine)) return;
  if (!stack_->frames.empty() && top().routine->kind == Kind::kOpaque) {
    if (to.is_opaque()) return Jump(nullptr, to);
    if (to.routine->is_kernel) return Enter(to, nullptr);
  }
  ReturnToUnseen(to);
}

// The function was running before all that the stretch has shown, or since the last exception.
void CallStacks::ReturnToUnseen(const BasicBlock& to) {
  if (stack_->frames.size() > kMaxUnwind) return Restart(to);
  const std::optional<size_t> exception = FindException();
  if (exception && to.routine->is_kernel) {
    PopTo(*exception + 1);
    return Enter(to, nullptr);
  }
  PopTo(0);
  Push(*to.routine, to.routine->frame, nullptr, SliceAction::kAdopt);
}

bool CallStacks::ReturnThroughCall(const BasicBlock& to) {
  const std::optional<size_t> callee = FindFrame([&to](const OpenFrame& frame) {
    return frame.routine->kind == Kind::kException ||
           (frame.link != nullptr && to.Follows(*frame.link));
  });
  if (!callee || stack_->frames[*callee].routine->kind == Kind::kException) return false;
  PopTo(*callee);
  return true;
}

bool CallStacks::UnwindTo(const Routine& routine) {
  const std::optional<size_t> found = FindFrame([&routine](const OpenFrame& frame) {
    return frame.routine->kind == Kind::kException || frame.routine == &routine;
  });
  if (!found || stack_->frames[*found].routine != &routine) return false;
  PopTo(*found + 1);
  return true;
}

// The depth of the innermost frame that passes.
template <typename Test>
std::optional<size_t> CallStacks::FindFrame(const Test& test) const {
  const std::vector<OpenFrame>& frames = stack_->frames;
  const size_t floor = frames.size() - std::min(frames.size(), kMaxUnwind);
  for (size_t depth = frames.size(); depth > floor; --depth) {
    if (test(frames[depth - 1])) return depth - 1;
  }
  return std::nullopt;
}

std::optional<size_t> CallStacks::FindException() const {
  return FindFrame([](const OpenFrame& frame) { return frame.routine->kind == Kind::kException; });
}

void CallStacks::Restart(const BasicBlock& block) {
  Gap();
  stack_->has_stretch = true;
  Enter(block, nullptr);
}

void CallStacks::Gap() {
  gaps_ += !stack_->frames.empty();
  EndStretch();
}

void CallStacks::EndStretch() {
  for (; !stack_->frames.empty(); stack_->frames.pop_back()) Emit(SliceAction::kExitUnfinished);
  if (std::exchange(stack_->has_stretch, false)) Emit(SliceAction::kBreak);
}

void CallStacks::Finish() {
  for (Stack& stack : stacks_.all()) {
    stack_ = &stack;
    EndStretch();
  }
  slices_.Flush();
}

const Routine& CallStacks::ExceptionRoutine(uint16_t number) {
  const auto [entry, is_new] = exceptions_.try_emplace(number);
  if (is_new)
    entry->second = {.kind = Kind::kException, .frame = model_.FrameNamed(ExceptionName(number))};
  return entry->second;
}

FrameId CallStacks::UnnamedFrame(const BasicBlock& entry) {
  const auto [found, is_new] = unnamed_frames_.try_emplace(&entry);
  if (is_new) {
    const BinaryId binary = entry.routine->binary;
    const std::string name = absl::StrCat(BaseName(model_.strings[model_.binaries[binary].path]),
                                          "+0x", absl::Hex(Raw(entry.start)));
    found->second = model_.FrameOf(
        model_.functions.Intern({.name = model_.strings.Intern(name), .binary = binary}));
  }
  return found->second;
}

}  // namespace tracemill::etm
