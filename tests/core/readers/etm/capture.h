// The bytes of one trace unit with the memory that they ran in, and ways to decode them.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "readers/etm/full_decoder.h"
#include "readers/etm/packet_reader.h"
#include "readers/etm/walker.h"

namespace tracemill::etm {

using Memory = std::function<Code(uint64_t address)>;

struct Capture {
  Unit unit;
  std::vector<std::byte> bytes;
  Memory memory;
};

// A unit as in a phone, with no thread ids.
inline constexpr Unit kPlainUnit{.idr0 = 0x2800'0ea1, .idr1 = 0x4100'f420, .idr2 = 0x1088};

// What a decoder found.
struct Ranges {
  // Ranges as (start, end) and exceptions as (0, number). One that repeats at once is there once.
  std::vector<std::pair<uint64_t, uint64_t>> order;
  std::map<std::tuple<uint64_t, uint64_t, bool>, uint64_t> counts;  // By range and atom.

  void Note(uint64_t first, uint64_t second) {
    if (order.empty() || order.back() != std::pair(first, second))
      order.emplace_back(first, second);
  }
};

// One address space, in which each block is a routine of its own, so that the walker tells of all.
class FlatTarget final : public Target, CodeSource {
 public:
  explicit FlatTarget(Memory memory) : memory_(std::move(memory)) {}

  TracedThread FindThread(int32_t /*tid*/, const Origin& /*origin*/) override {
    return {ThreadId{1}};
  }
  Place Locate(const TracedThread& /*thread*/, RuntimeAddress address) override {
    return {&cache_, ElfAddress{Raw(address)}};
  }
  BlockCache& cache() { return cache_; }

 private:
  Code CodeAt(ElfAddress address) override { return memory_(Raw(address)); }
  bool IsUnlinked(ElfAddress /*branch*/) override { return false; }
  const Routine& RoutineAt(ElfAddress address) override { return routines_[address]; }
  const Routine& opaque_routine() override { return opaque_; }

  Memory memory_;
  std::map<ElfAddress, Routine> routines_;
  Routine opaque_{.kind = Routine::Kind::kOpaque};
  BlockCache cache_{*this};
};

enum class Route : uint8_t { kPacketReader, kFullDecoder };

// Feeds the capture `piece_size` bytes at a time.
inline Ranges WalkCapture(const Capture& capture, FlatTarget& target, TraceTally& tally,
                          Route route = Route::kPacketReader, size_t piece_size = 4096) {
  Unit unit = capture.unit;
  unit.configr &= ~0x80c0U;  // Some captures never name a thread.
  std::vector<FlowEvent> events;
  Walker walker(unit, {}, target, tally, &events);
  PacketReader reader(unit, tally);
  const auto decoder =
      route == Route::kFullDecoder ? FullDecoder::Create(unit, walker, tally) : nullptr;
  std::vector<Packet> room;
  for (ByteReader in(capture.bytes); !in.empty();) {
    const Bytes piece = in.Take(std::min(piece_size, in.remaining()));
    decoder ? decoder->Feed(piece) : walker.Walk(reader.Read(piece, room));
  }
  Ranges ranges;
  for (const FlowEvent& event : events) {
    if (event.kind == FlowKind::kException) ranges.Note(0, event.exception_number);
    if (event.kind == FlowKind::kArrive && !event.is_empty && !event.to->is_opaque()) {
      ranges.Note(Raw(event.to->start), Raw(event.to->end));
    }
  }
  for (const BasicBlock& block : target.cache().blocks()) {
    for (const bool atom : {false, true}) {
      if (block.passes[atom] > 0)
        ranges.counts[{Raw(block.start), Raw(block.end), atom}] += block.passes[atom];
    }
  }
  return ranges;
}

}  // namespace tracemill::etm
