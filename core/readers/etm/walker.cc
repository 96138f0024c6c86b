#include "readers/etm/walker.h"

#include <algorithm>

namespace tracemill::etm {
namespace {

constexpr uint64_t kThumbBit = 1;

}  // namespace

[[gnu::always_inline]] inline BasicBlock& Walker::BlockAt(uint64_t address) {
  const InstructionSet set = is_64_bit_                   ? InstructionSet::kA64
                             : (address & kThumbBit) != 0 ? InstructionSet::kT32
                                                          : InstructionSet::kA32;
  return target_.BlockAt(thread_, RuntimeAddress{address & ~kThumbBit},
                         {set, unit_.waits_are_waypoints()});
}

[[gnu::always_inline]] inline void Walker::Announce(const BasicBlock& block, bool is_empty) {
  if (!is_running_) [[unlikely]]
    Resume();
  Emit({.from = from_, .to = &block, .kind = FlowKind::kArrive, .is_empty = is_empty});
  from_ = nullptr;
  must_announce_ = false;
}

// The pass has been counted.
[[gnu::always_inline]] inline void Walker::Leave(BasicBlock& block, bool is_taken) {
  if (!is_taken && block.is_always_taken) [[unlikely]] {
    --block.passes[0];
    instructions_ -= block.instructions;
    block.cache->CountMismatch();
    Lose();
    return;
  }
  must_announce_ = true;
  from_ = is_taken ? &block : nullptr;
  at_ = is_taken && block.is_indirect ? nullptr : &block.cache->Next(block, is_taken);
  if (unit_.has_return_stack() && is_taken && block.transfer == Transfer::kCall) {
    calls_[++call_top_ % kReturnStackSize] = &block;
    call_count_ = std::min(call_count_ + 1, kReturnStackSize);
  }
}

[[gnu::always_inline]] inline void Walker::TakeAtoms(uint64_t atoms, unsigned count) {
  while (count > 0) {
    address_.reset();
    if (at_ == nullptr || !at_->is_walkable) [[unlikely]] {
      if (!FindPlace(count)) return;
    }
    if (must_announce_) Announce(*at_);
    BasicBlock* next = at_;
    BasicBlock* block = nullptr;
    unsigned atom = 0;
    uint32_t instructions = 0;
    do {
      block = next;
      atom = atoms & 1;
      atoms >>= 1;
      --count;
      ++block->passes[atom];
      instructions += block->instructions;
      next = block->quiet[atom];
    } while (next != nullptr && count > 0);
    instructions_ += instructions;
    at_ = next;
    if (next == nullptr) Leave(*block, atom != 0);
  }
}

[[gnu::always_inline]] inline void Walker::TakeAddress(uint64_t address) {
  address_ = address;
  if (!can_walk_) return;
  BasicBlock* const block = &BlockAt(address);
  must_announce_ |= block != at_;
  at_ = block;
}

void Walker::Walk(std::span<const Packet> packets) {
  for (const Packet& packet : packets) {
    TakeAtoms(packet.atoms, packet.atom_count);
    if (packet.kind == PacketKind::kAddress) [[likely]] {
      TakeAddress(packet.value);
    } else {
      Take(packet);
    }
  }
}

void Walker::Take(const Packet& packet) {
  switch (packet.kind) {
    case PacketKind::kSourceAddress:
      TakeSourceAddress(packet.value);
      break;
    case PacketKind::kException:
      TakeException(packet);
      break;
    case PacketKind::kContext:
      TakeContext(packet);
      break;
    case PacketKind::kTimestamp:
      Emit({.value = packet.value, .kind = FlowKind::kTimestamp});
      break;
    case PacketKind::kTraceInfo:
      call_count_ = 0;
      break;
    case PacketKind::kTraceOn:
      Pause();
      Forget();
      call_count_ = 0;
      Emit({.kind = FlowKind::kTraceOn});
      break;
    case PacketKind::kLoss:
    case PacketKind::kCancel:
    case PacketKind::kMispredict:
      Lose();
      break;
    case PacketKind::kAtomsOnly:
    case PacketKind::kAddress:
      break;
  }
}

// True if `at_` can be walked after all. If not, the atoms are accounted for.
bool Walker::FindPlace(unsigned atom_count) {
  if (at_ == nullptr) PopReturnStack();
  if (at_ != nullptr && at_->is_walkable) return true;
  if (at_ != nullptr && at_->is_opaque()) {
    if (must_announce_) Announce(*at_);
    at_->passes[0] += atom_count;
    call_count_ = 0;  // The unit's own stack goes on without ours.
  } else if (can_walk_ || !tid_) {
    if (at_ != nullptr) at_->cache->CountMismatch();
    tally_.placeless_atoms += atom_count;
    Lose();
  }
  return false;
}

// An indirect branch that no address follows goes to where the latest call came from.
void Walker::PopReturnStack() {
  if (from_ == nullptr || from_->transfer == Transfer::kCall || call_count_ == 0) return;
  --call_count_;
  BasicBlock& call = *calls_[call_top_-- % kReturnStackSize];
  at_ = &call.cache->Next(call, false);
}

void Walker::TakeSourceAddress(uint64_t address) {
  if (!can_walk_) return;
  BasicBlock& source = BlockAt(address);
  if (at_ == nullptr) PopReturnStack();
  const auto leads_there = [&] {
    return at_ != nullptr && at_->cache == source.cache && at_->start <= source.start &&
           at_->is_walkable && source.start - at_->start <= BlockCache::kMaxInstructions;
  };
  while (leads_there() && at_->end <= source.start) TakeAtoms(0, 1);
  if (!leads_there()) {
    if (at_ == nullptr || !at_->is_opaque()) Lose();
    TakeAddress(address);
  }
  TakeAtoms(1, 1);
}

void Walker::TakeException(const Packet& packet) {
  if (!can_walk_) return;
  if (packet.is_branch_target) TakeAddress(packet.value);
  if (at_ == nullptr) PopReturnStack();
  BasicBlock& resume = BlockAt(packet.value);
  if (at_ != nullptr && !at_->is_opaque() && !at_->StartsWith(resume)) {
    // The address itself can lie past the end of the map.
    const Target::Place last = *Locate((packet.value & ~kThumbBit) - 1);
    const bool is_in_block = last.code == at_->cache && last.address &&
                             *last.address >= at_->start && *last.address < at_->end;
    if (is_in_block) {
      BasicBlock& part = at_->cache->Cut(*at_, *last.address + 1);
      Announce(part);
      ++part.passes[0];
      instructions_ += part.instructions;
    } else {
      Lose();
      Announce(resume, true);
    }
  } else if (must_announce_ || at_ != &resume) {
    Announce(resume, true);
  }
  Emit({.to = &resume, .kind = FlowKind::kException, .exception_number = packet.exception_number});
  Forget();
  Pause();
}

void Walker::TakeContext(const Packet& packet) {
  is_64_bit_ = packet.is_64_bit;
  if (packet.has_tid) {
    SetThread(static_cast<int32_t>(packet.value));
  } else if (!unit_.has_tids()) {
    SetThread(origin_.tid);
  }
  // A context can follow the address that it applies to.
  if (address_) TakeAddress(*address_);
}

void Walker::SetThread(int32_t tid) {
  if (tid_ == tid) return;
  Pause();
  tid_ = tid;
  thread_ = target_.FindThread(tid, origin_);
  can_walk_ = thread_.is_kept;
  // The kernel changes threads in the middle of a function, which both are in.
  if (!can_walk_ || (at_ != nullptr && !at_->routine->is_kernel)) at_ = nullptr;
  if (!can_walk_) call_count_ = 0;
}

std::optional<Target::Place> Walker::Locate(uint64_t address) {
  if (!can_walk_) return std::nullopt;
  return target_.Locate(thread_, RuntimeAddress{address});
}

void Walker::Resume() {
  is_running_ = true;
  Emit({.value = Raw(thread_.id),
        .kind = FlowKind::kResume,
        .is_loss = std::exchange(is_lost_, false)});
}

void Walker::Pause(bool is_loss) {
  if (std::exchange(is_running_, false)) {
    Emit({.from = from_, .to = at_, .kind = FlowKind::kPause, .is_loss = is_loss});
  }
  from_ = nullptr;
  must_announce_ = true;
}

void Walker::LoseRest() {
  if (!tid_ && origin_.tid > 0) SetThread(origin_.tid);
  Lose();
}

// Both the thread at hand and the next one to show have lost trace.
void Walker::Lose() {
  if (can_walk_ && !is_running_ && !is_lost_) Resume();
  Pause(true);
  Forget();
  call_count_ = 0;
  is_lost_ = true;
}

void Walker::Forget() {
  at_ = nullptr;
  from_ = nullptr;
  address_.reset();
}

}  // namespace tracemill::etm
