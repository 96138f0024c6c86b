#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "readers/etm/flow.h"
#include "readers/etm/packet.h"
#include "readers/etm/target.h"
#include "readers/etm/unit.h"

namespace tracemill::etm {

// Follows one unit's packets over the cached blocks, and counts the passes of each.
class Walker {
 public:
  // With no `events`, it only counts.
  Walker(const Unit& unit, const Origin& origin, Target& target, TraceTally& tally,
         std::vector<FlowEvent>* events)
      : unit_(unit), origin_(origin), target_(target), tally_(tally), events_(events) {}

  void Walk(std::span<const Packet> packets);

  // Ends the piece that is open, if there is one.
  void Pause(bool is_loss = false);
  // Trace is missing here: of the thread at hand, or else of the origin's.
  void LoseRest();

  // The thread of the open piece; kNone between pieces.
  ThreadId running() const { return is_running_ ? thread_.id : ThreadId::kNone; }

  // In the memory of the thread at hand. Nothing before the first context.
  std::optional<Target::Place> Locate(uint64_t address);

 private:
  // The deepest return stack that a trace unit can have.
  static constexpr size_t kReturnStackSize = 16;

  void Take(const Packet& packet);
  void TakeAtoms(uint64_t atoms, unsigned count);
  bool FindPlace(unsigned atom_count);
  void Leave(BasicBlock& block, bool is_taken);
  void TakeAddress(uint64_t address);
  void TakeSourceAddress(uint64_t address);
  void TakeException(const Packet& packet);
  void TakeContext(const Packet& packet);
  void SetThread(int32_t tid);
  void PopReturnStack();
  BasicBlock& BlockAt(uint64_t address);
  void Announce(const BasicBlock& block, bool is_empty = false);
  void Resume();
  void Lose();
  void Forget();
  void Emit(FlowEvent event) {
    event.instructions = std::exchange(instructions_, 0);
    if (events_ != nullptr) events_->push_back(event);
  }

  const Unit& unit_;
  Origin origin_;
  Target& target_;
  TraceTally& tally_;
  std::vector<FlowEvent>* events_;

  std::optional<int32_t> tid_;
  TracedThread thread_;
  bool can_walk_ = false;  // The context is known, and its thread is kept.
  bool is_64_bit_ = false;

  BasicBlock* at_ = nullptr;         // What the next atom belongs to, if that is known.
  BasicBlock* from_ = nullptr;       // The branch that leads there, until the arrival is announced.
  std::optional<uint64_t> address_;  // That gave `at_`, until an atom follows.
  bool must_announce_ = true;
  bool is_running_ = false;
  bool is_lost_ = false;
  uint64_t instructions_ = 0;

  std::array<BasicBlock*, kReturnStackSize> calls_{};  // A ring.
  size_t call_top_ = 0;
  size_t call_count_ = 0;
};

}  // namespace tracemill::etm
