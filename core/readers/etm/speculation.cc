#include "readers/etm/speculation.h"

namespace tracemill::etm {
namespace {

// Far more than a CPU has in flight.
constexpr size_t kHeldPackets = 2048;

}  // namespace

std::span<const Packet> Speculation::Resolve(std::span<const Packet> packets) {
  held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(given_));
  for (Packet packet : packets) {
    for (; packet.atom_count > 0; --packet.atom_count, packet.atoms >>= 1) {
      held_.push_back({.atoms = packet.atoms & 1, .atom_count = 1});
    }
    if (packet.kind == PacketKind::kCancel || packet.kind == PacketKind::kMispredict) {
      Cancel(packet.value);
      if (packet.kind == PacketKind::kMispredict) Mispredict();
    } else if (packet.kind != PacketKind::kAtomsOnly && packet.kind != PacketKind::kTimestamp) {
      held_.push_back(packet);
    }
  }
  // Frames deal out a few bytes at a time, so the held packets are not moved for each.
  given_ = held_.size() < 2 * kHeldPackets ? 0 : held_.size() - kHeldPackets;
  return std::span(held_).first(given_);
}

// Addresses and contexts go with what they follow.
void Speculation::Cancel(uint64_t count) {
  for (; count > 0 && !held_.empty() && held_.back().kind != PacketKind::kLoss; held_.pop_back()) {
    const PacketKind kind = held_.back().kind;
    count -= kind == PacketKind::kAtomsOnly || kind == PacketKind::kException ||
             kind == PacketKind::kSourceAddress;
  }
}

void Speculation::Mispredict() {
  while (!held_.empty() && held_.back().kind == PacketKind::kAddress) held_.pop_back();
  if (!held_.empty() && held_.back().atom_count > 0) {
    held_.back().atoms ^= 1;
  } else {
    held_.push_back({.kind = PacketKind::kLoss});
  }
}

}  // namespace tracemill::etm
