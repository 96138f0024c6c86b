// Where a recording's trace lies, and what wrote it.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "readers/etm/thread_history.h"
#include "readers/etm/unit.h"
#include "readers/perf/attrs.h"

namespace tracemill::etm {

// The recorder has one buffer for each CPU, or else one for each thread.
enum class BufferId : uint64_t {};

// A span of a buffer's endless stream of bytes, as an AUX record names it. Each decodes alone.
struct AuxBlock {
  BufferId buffer{};
  uint64_t offset = 0;
  uint64_t size = 0;
  Nanoseconds start_time{};  // 0 if it is not known.
  Nanoseconds end_time{};    // The same.
  uint32_t moment = 0;       // For ThreadHistory.
  uint32_t cpu = perf::SampleId::kNoCpu;
  int32_t tid = -1;
  bool is_raw = false;        // Not in frames.
  bool is_truncated = false;  // The buffer was full.
  bool is_excerpt = false;    // The end of a block, cut off by us.
};

// The bytes that follow an AUXTRACE record.
struct Payload {
  uint64_t offset = 0;  // In the buffer's stream.
  FileOffset at{};
  uint64_t size = 0;  // In the file, where it may be compressed or padded.
};

// Nanoseconds from ticks, as a TIME_CONV record has it.
struct TimeConversion {
  uint64_t shift = 0;
  uint64_t multiplier = 0;
  uint64_t zero = 0;
  uint64_t first_tick = 0;  // From here a short counter wraps at `mask`.
  uint64_t mask = ~uint64_t{0};
};

class TraceIndex {
 public:
  static constexpr size_t kMaxBlocks = 16'000'000;

  TraceIndex(const perf::AttrTable& attrs, ThreadHistory& history)
      : attrs_(attrs), history_(history) {}

  // Takes all records, in the order in which they take effect. Then call Close.
  Status Apply(const perf::Record& record);
  void Close();

  const std::vector<Unit>& units() const { return units_; }
  const std::deque<AuxBlock>& blocks() const { return blocks_; }  // None is empty.
  const std::optional<TimeConversion>& time_conversion() const { return time_conversion_; }
  bool has_buffers_by_thread() const { return has_buffers_by_thread_; }

  // The unit of the block's CPU, or the first if it has none.
  const Unit& UnitOf(const AuxBlock& block) const;
  // Of the bytes with that id in a block's frames; null if there is none.
  const Unit* FindUnit(uint8_t trace_id, const AuxBlock& block) const;

  // From the last payload that starts at or before `offset`; empty if there is none.
  std::span<const Payload> PayloadsFrom(BufferId buffer, uint64_t offset) const;

 private:
  struct HardwareId {
    uint8_t trace_id;
    uint32_t sink;
  };

  void AddBlock(const perf::Record& record);
  void AddPayload(const perf::Record& record);
  void AddTimeConversion(Bytes body);

  const perf::AttrTable& attrs_;
  ThreadHistory& history_;
  std::vector<Unit> units_;
  std::deque<AuxBlock> blocks_;          // A vector would need twice the memory to grow.
  std::deque<AuxBlock> whole_payloads_;  // Stand in where a recording has no AUX record at all.
  absl::flat_hash_map<BufferId, std::vector<Payload>> payloads_;
  absl::flat_hash_map<BufferId, Nanoseconds> start_times_;
  absl::flat_hash_map<uint32_t, HardwareId> hardware_ids_;  // By CPU.
  std::optional<TimeConversion> time_conversion_;
  size_t payload_count_ = 0;
  bool has_aux_records_ = false;
  bool has_buffers_by_thread_ = false;
};

}  // namespace tracemill::etm
