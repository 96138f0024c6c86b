#pragma once

#include <memory>
#include <vector>

#include "readers/etm/full_decoder.h"
#include "readers/etm/packet_reader.h"
#include "readers/etm/trace_cursor.h"
#include "readers/etm/walker.h"

namespace tracemill::etm {

inline Origin OriginOf(const Unit& unit, const AuxBlock& block) {
  return {.moment = block.moment, .cpu = unit.cpu, .tid = block.tid};
}

// Walks a lane's bytes over the code, by whichever route its unit needs.
class FlowLane final : public Lane {
 public:
  // With no `events`, it only counts.
  FlowLane(const Unit& unit, const AuxBlock& block, TraceInput& input, Target& target,
           std::vector<FlowEvent>* events)
      : room_(input.packet_room),
        packets_(unit, input.tally),
        walker_(unit, OriginOf(unit, block), target, input.tally, events) {
    if (unit.needs_full_decoder()) full_decoder_ = FullDecoder::Create(unit, walker_, input.tally);
  }

  void Feed(Bytes bytes) override {
    full_decoder_ ? full_decoder_->Feed(bytes) : walker_.Walk(packets_.Read(bytes, room_));
  }

  void End(LaneEnd end) override {
    if (full_decoder_) full_decoder_->End();
    if (end == LaneEnd::kMissing) walker_.LoseRest();
    walker_.Pause(end == LaneEnd::kTruncated);
  }

  Walker& walker() { return walker_; }

 private:
  std::vector<Packet>& room_;
  PacketReader packets_;
  Walker walker_;
  std::unique_ptr<FullDecoder> full_decoder_;
};

}  // namespace tracemill::etm
