#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "absl/container/btree_map.h"
#include "readers/etm/aux_bytes.h"
#include "readers/etm/deformatter.h"
#include "readers/etm/packet.h"
#include "readers/etm/trace_index.h"

namespace tracemill::etm {

enum class LaneEnd : uint8_t {
  kWhole,
  kTruncated,  // The buffer was full, so more may have run.
  kMissing,    // More was traced, and is not in the recording.
};

// Takes the bytes that one unit wrote into one block.
class Lane {
 public:
  virtual ~Lane() = default;
  virtual void Feed(Bytes bytes) = 0;
  virtual void End(LaneEnd end) = 0;
};

// What the cursors of a recording share.
struct TraceInput {
  const TraceIndex& index;
  AuxBytes bytes;
  TraceTally tally;
  std::vector<Packet> packet_room;
  uint64_t bytes_read = 0;
};

// Goes through some blocks a chunk at a time, and deals their bytes out to lanes.
class TraceCursor final : Deformatter::Receiver {
 public:
  // Its packets stay in the cache of the CPU that reads them.
  static constexpr size_t kChunkSize = size_t{16} << 10;

  using LaneFactory = std::function<std::unique_ptr<Lane>(const Unit&, const AuxBlock&)>;

  TraceCursor(TraceInput& input, std::vector<const AuxBlock*> blocks, LaneFactory make_lane)
      : input_(input), blocks_(std::move(blocks)), make_lane_(std::move(make_lane)) {}

  bool done() const { return current_ == blocks_.size(); }

  // Returns how many bytes it has passed, read or not.
  uint64_t Advance();

 private:
  void OnBytes(uint8_t trace_id, Bytes bytes) override;
  void OnBarrier() override;
  Lane& LaneOf(const Unit& unit);
  void EndLanes(LaneEnd end);

  TraceInput& input_;
  std::vector<const AuxBlock*> blocks_;
  LaneFactory make_lane_;
  size_t current_ = 0;
  uint64_t distance_ = 0;  // Into the current block.
  std::vector<std::byte> chunk_ = std::vector<std::byte>(kChunkSize);
  Deformatter deformatter_;
  absl::btree_map<uint8_t, std::unique_ptr<Lane>> lanes_;  // By trace id.
};

}  // namespace tracemill::etm
