#include "readers/etm/trace_cursor.h"

#include <algorithm>

namespace tracemill::etm {
namespace {

constexpr uint8_t kFirstReservedId = 0x70;  // From here on they mark triggers and flushes.

}  // namespace

uint64_t TraceCursor::Advance() {
  const AuxBlock& block = *blocks_[current_];
  if (distance_ == 0) {
    // An excerpt starts after the frame that names its id.
    deformatter_ =
        Deformatter(block.is_excerpt ? input_.index.UnitOf(block).trace_id : Deformatter::kNoId);
  }
  const uint64_t left = block.size - distance_;
  const auto wanted = static_cast<size_t>(std::min<uint64_t>(left, kChunkSize));
  const size_t size =
      input_.bytes.Read(block.buffer, block.offset + distance_, MutableBytes(chunk_).first(wanted));
  input_.bytes_read += size;
  if (const Bytes bytes = Bytes(chunk_).first(size); !block.is_raw) {
    deformatter_.Unpack(bytes, *this);
  } else if (size > 0) {
    LaneOf(input_.index.UnitOf(block)).Feed(bytes);
  }
  distance_ += size;
  if (size == wanted && distance_ < block.size) return size;

  if (size < wanted) {
    ++input_.tally.missing_blocks;
    if (lanes_.empty()) LaneOf(input_.index.UnitOf(block));
    EndLanes(LaneEnd::kMissing);
  } else {
    EndLanes(block.is_truncated ? LaneEnd::kTruncated : LaneEnd::kWhole);
  }
  distance_ = 0;
  ++current_;
  return left;
}

void TraceCursor::OnBytes(uint8_t trace_id, Bytes bytes) {
  if (const auto found = lanes_.find(trace_id); found != lanes_.end()) {
    found->second->Feed(bytes);
  } else if (const Unit* unit = input_.index.FindUnit(trace_id, *blocks_[current_])) {
    LaneOf(*unit).Feed(bytes);
  } else if (trace_id < kFirstReservedId) {
    input_.tally.unsynced_bytes += bytes.size();
  }
}

void TraceCursor::OnBarrier() { EndLanes(LaneEnd::kMissing); }

Lane& TraceCursor::LaneOf(const Unit& unit) {
  std::unique_ptr<Lane>& lane = lanes_[unit.trace_id];
  if (!lane) lane = make_lane_(unit, *blocks_[current_]);
  return *lane;
}

void TraceCursor::EndLanes(LaneEnd end) {
  for (auto& [id, lane] : lanes_) lane->End(end);
  lanes_.clear();
}

}  // namespace tracemill::etm
