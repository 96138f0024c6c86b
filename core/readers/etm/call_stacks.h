#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "model/adapters/tracks.h"
#include "model/model.h"
#include "model/streams.h"
#include "readers/etm/flow.h"

namespace tracemill::etm {

// Rebuilds each thread's stack from its calls, returns, jumps and exceptions, and gives it as
// slices. docs/etm.md has the rules.
class CallStacks {
 public:
  // A deeper stack is ended as at a gap.
  static constexpr size_t kMaxDepth = 1'000'000;
  // How many frames a longjmp or a throw can leave at once.
  static constexpr size_t kMaxUnwind = 4096;

  // With `has_made_up_times`, events that are too early move on; otherwise they wait.
  CallStacks(Model& model, SliceSink& sink, bool has_made_up_times);

  // Paced events of one piece, or of the next part of one.
  void Play(ThreadId thread, std::span<const FlowEvent> events);
  void Finish();

  uint64_t gaps() const { return gaps_; }
  uint64_t too_deep() const { return too_deep_; }  // Stacks that were ended at kMaxDepth.
  uint64_t calls() const { return calls_; }
  uint64_t instructions() const { return instructions_; }
  size_t thread_count() { return stacks_.all().size(); }
  Nanoseconds first_time() const { return first_time_; }
  Nanoseconds last_time() const { return last_time_; }

 private:
  struct OpenFrame {
    const Routine* routine;
    // The call that it returns behind, or where an exception goes on. Null if that is not known.
    const BasicBlock* link;
  };
  struct Stack {
    std::vector<OpenFrame> frames;
    ThreadId thread{};
    Nanoseconds now{};  // Where the thread has got to.
    uint64_t instructions = 0;
    std::optional<FlowEvent> pause;  // Until the next arrival.
    bool has_stretch = false;
  };

  void Take(const FlowEvent& event);
  void Arrive(const BasicBlock* from, const BasicBlock& to);
  void ArriveAfterPause(const BasicBlock& to);
  void ArriveFromException(const BasicBlock& to);
  void ArriveFromOpaque(const BasicBlock& to);
  void Jump(const BasicBlock* from, const BasicBlock& to);
  void Return(const BasicBlock& to);
  void ReturnToUnseen(const BasicBlock& to);
  void ReturnFromException(const BasicBlock& to);
  void Pause(const FlowEvent& event);
  bool ReturnThroughCall(const BasicBlock& to);
  bool UnwindTo(const Routine& routine);
  template <typename Test>
  std::optional<size_t> FindFrame(const Test& test) const;
  std::optional<size_t> FindException() const;

  void Enter(const BasicBlock& block, const BasicBlock* link);
  void Push(const Routine& routine, FrameId frame, const BasicBlock* link, SliceAction action);
  void PopTo(size_t depth);
  void Restart(const BasicBlock& block);
  void Gap();
  void EndStretch();
  void Emit(SliceAction action, FrameId frame = {}) {
    slices_.Add({stack_->now, stack_->instructions, stack_->thread, frame, action});
  }
  const Routine& ExceptionRoutine(uint16_t number);
  FrameId UnnamedFrame(const BasicBlock& entry);
  const OpenFrame& top() const { return stack_->frames.back(); }

  Model& model_;
  SliceBatcher slices_;
  bool has_made_up_times_;
  PerTrack<Stack> stacks_;
  Stack* stack_ = nullptr;  // Of the thread being played.
  Nanoseconds time_{};      // Of the event being played.

  std::array<Routine, 2> untraced_routines_;  // For user code and for the kernel.
  absl::node_hash_map<uint16_t, Routine> exceptions_;
  absl::flat_hash_map<const BasicBlock*, FrameId> unnamed_frames_;
  uint64_t gaps_ = 0;
  uint64_t too_deep_ = 0;
  uint64_t calls_ = 0;
  uint64_t instructions_ = 0;
  Nanoseconds first_time_{~uint64_t{0}};
  Nanoseconds last_time_{};
};

}  // namespace tracemill::etm
