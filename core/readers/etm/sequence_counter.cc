#include "readers/etm/sequence_counter.h"

#include <algorithm>
#include <bit>

#include "readers/etm/flow_lane.h"
#include "readers/etm/packet_reader.h"
#include "readers/etm/speculation.h"

namespace tracemill::etm {
namespace {

constexpr unsigned kWordBits = 64;

}  // namespace

[[gnu::always_inline]] inline void SequenceCounter::AddShort(StartId start, uint64_t marked_atoms) {
  const uint64_t hash = (marked_atoms ^ uint64_t{Raw(start)} << 32) * 0x9e37'79b9'7f4a'7c15;
  const size_t mask = slots_.size() - 1;
  for (auto index = static_cast<size_t>(hash >> (kWordBits - slot_bits_));;
       index = (index + 1) & mask) {
    Slot& slot = slots_[index];
    if (slot.marked_atoms == marked_atoms && slot.start == start) [[likely]] {
      if (++slot.count == ~uint32_t{0}) [[unlikely]]
        Flush();
      return;
    }
    if (slot.marked_atoms == 0) {
      slot = {marked_atoms, start, 1};
      if (++slots_used_ > mask / 2) Flush();
      return;
    }
  }
}

class SequenceCounter::SequenceLane final : public Lane {
 public:
  SequenceLane(SequenceCounter& counter, const Unit& unit, const AuxBlock& block, TraceInput& input)
      : counter_(counter),
        input_(input),
        origin_(OriginOf(unit, block)),
        packets_(unit, input.tally) {
    if (unit.speculates()) speculation_.emplace();
    if (!unit.has_tids()) SetThread(block.tid);
  }

  void Feed(Bytes bytes) override {
    const std::span<const Packet> packets = packets_.Read(bytes, input_.packet_room);
    Count(speculation_ ? speculation_->Resolve(packets) : packets);
  }

  void End(LaneEnd /*end*/) override {
    if (speculation_) Count(speculation_->Rest());
    Close();
  }

 private:
  void Count(std::span<const Packet> packets) {
    for (const Packet& packet : packets) {
      if (packet.atom_count > 0) Append(packet.atoms, packet.atom_count);
      if (packet.kind == PacketKind::kAddress || packet.kind == PacketKind::kException) [[likely]] {
        Close();
        address_ = packet.value;
      } else if (packet.kind == PacketKind::kContext) {
        if (packet.has_tid) SetThread(static_cast<int32_t>(packet.value));
      } else if (packet.kind == PacketKind::kLoss || packet.kind == PacketKind::kTraceOn ||
                 packet.kind == PacketKind::kSourceAddress) {
        Close();
        address_.reset();
      }
    }
  }

  void SetThread(int32_t tid) {
    if (std::exchange(tid_, tid) != tid) thread_ = counter_.target_.FindThread(tid, origin_);
  }

  [[gnu::always_inline]] void Append(uint64_t atoms, unsigned count) {
    if (count_ == 0) {
      start_ = !thread_.is_kept   ? StartId::kLeftOut
               : tid_ && address_ ? counter_.StartOf(thread_, *address_)
                                  : StartId::kUnmapped;
    }
    const unsigned used = count_ % kWordBits;
    word_ |= atoms << used;
    count_ += count;
    if (used + count >= kWordBits) [[unlikely]] {
      words_.push_back(word_);
      word_ = used == 0 ? 0 : atoms >> (kWordBits - used);
      if (count_ > kMaxSequenceBits - kWordBits) {
        Close();
        address_.reset();
      }
    }
  }

  [[gnu::always_inline]] void Close() {
    if (count_ == 0) return;
    if (start_ >= StartId::kFirst && count_ < kWordBits) [[likely]] {
      counter_.AddShort(start_, word_ | uint64_t{1} << count_);
    } else {
      CloseOther();
    }
    word_ = 0;
    count_ = 0;
  }

  void CloseOther() {
    words_.push_back(word_);
    if (start_ >= StartId::kFirst)
      counter_.Deliver(start_, std::as_bytes(std::span(words_)), count_, 1);
    if (start_ == StartId::kUnmapped) input_.tally.placeless_atoms += count_;
    words_.clear();
  }

  SequenceCounter& counter_;
  TraceInput& input_;
  Origin origin_;
  PacketReader packets_;
  std::optional<Speculation> speculation_;
  std::optional<int32_t> tid_;
  TracedThread thread_;
  std::optional<uint64_t> address_;

  // The open sequence.
  StartId start_{};
  uint32_t count_ = 0;
  std::vector<uint64_t> words_;  // The full ones.
  uint64_t word_ = 0;
};

std::unique_ptr<Lane> SequenceCounter::MakeLane(const Unit& unit, const AuxBlock& block,
                                                TraceInput& input) {
  return std::make_unique<SequenceLane>(*this, unit, block, input);
}

SequenceCounter::StartId SequenceCounter::FindStart(const TracedThread& thread, uint64_t address) {
  const uint64_t thumb_bit = address & 1;
  const RuntimeAddress runtime{address - thumb_bit};
  const perf::Map* const map = FindMap(thread.maps, setup_.tasks, runtime);
  if (map == nullptr) return StartId::kUnmapped;
  const perf::CodePlace place = setup_.binaries.Locate(*map, runtime);
  if (!setup_.coverage.Keeps(place.file->binary)) return StartId::kLeftOut;
  const Start start{place.file->binary, sink_.IdOf(ListedFileOf(place, *map)),
                    Raw(ListedAddress(place, *map, runtime, diagnostics_)) | thumb_bit};
  const auto [entry, is_new] =
      start_ids_.try_emplace(std::pair(start.file, start.address),
                             static_cast<StartId>(Raw(StartId::kFirst) + starts_.size()));
  if (is_new) starts_.push_back(start);
  return entry->second;
}

void SequenceCounter::Flush() {
  for (const Slot& slot : slots_) {
    if (slot.marked_atoms == 0) continue;
    const auto count = static_cast<uint32_t>(std::bit_width(slot.marked_atoms) - 1);
    const uint64_t atoms = slot.marked_atoms ^ uint64_t{1} << count;
    Deliver(slot.start, std::as_bytes(std::span(&atoms, 1)), count, slot.count);
  }
  if (slots_used_ >= slots_.size() / 2) slot_bits_ = std::min(slot_bits_ + 2, kMaxSlotBits);
  slots_.assign(size_t{1} << slot_bits_, {});
  slots_used_ = 0;
}

void SequenceCounter::Deliver(StartId id, Bytes atoms, uint32_t atom_count, uint32_t times) {
  const Start& start = starts_[Raw(id) - Raw(StartId::kFirst)];
  const Sequence sequence{start.address, atoms.first((atom_count + 7) / 8), atom_count, times};
  sink_.OnSequences(start.file, {&sequence, 1});
  setup_.coverage.AddFollowed(start.binary, uint64_t{atom_count} * times);
}

}  // namespace tracemill::etm
