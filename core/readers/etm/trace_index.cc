#include "readers/etm/trace_index.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace tracemill::etm {
namespace {

constexpr uint32_t kNoCpu = perf::SampleId::kNoCpu;

// The flags of an AUX record.
constexpr uint64_t kTruncated = 0x1;
constexpr uint64_t kOverwrite = 0x2;
constexpr uint64_t kFormat = 0xff00;
constexpr uint64_t kRawFormat = 0x100;

BufferId BufferOf(uint32_t cpu, int32_t tid) {
  return BufferId{cpu != kNoCpu ? cpu : uint64_t{1} << 32 | static_cast<uint32_t>(tid)};
}

}  // namespace

Status TraceIndex::Apply(const perf::Record& record) {
  using enum perf::RecordType;
  history_.Apply(record);
  if (record.type == kAuxtraceInfo && units_.empty()) {
    units_ = TM_TRY(ParseUnits(record.body, record.offset));
  } else if (record.type == kAux) {
    AddBlock(record);
  } else if (record.type == kAuxtrace) {
    AddPayload(record);
  } else if (record.type == kTimeConv) {
    AddTimeConversion(record.body);
  } else if (record.type == kItraceStart) {
    const perf::SampleId id = attrs_.SampleIdOf(record);
    start_times_[BufferOf(id.cpu, id.tid)] = id.time;
  } else if (record.type == kAuxOutputHwId) {
    const auto word = ReadField<uint64_t>(record.body, 0);
    hardware_ids_[attrs_.SampleIdOf(record).cpu] = {static_cast<uint8_t>(word),
                                                    static_cast<uint32_t>(word >> 8)};
  }
  if (blocks_.size() + payload_count_ > kMaxBlocks) {
    return Fail("the trace is over the limit of 16,000,000 blocks", "Record for a shorter time.");
  }
  return Ok();
}

void TraceIndex::AddBlock(const perf::Record& record) {
  has_aux_records_ = true;
  ByteReader in(record.body);
  const auto offset = in.Read<uint64_t>();
  const auto size = in.Read<uint64_t>();
  const auto flags = in.Read<uint64_t>();
  const perf::SampleId id = attrs_.SampleIdOf(record);
  const Nanoseconds start_time = std::exchange(start_times_[BufferOf(id.cpu, id.tid)], {});
  if (!in.ok() || size == 0) return;
  const auto moment = static_cast<uint32_t>(blocks_.size());
  history_.Mark(moment);
  // In snapshot mode the record tells where the block ends.
  const uint64_t kept = (flags & kOverwrite) != 0 ? std::min(size, offset) : size;
  blocks_.push_back({.offset = (flags & kOverwrite) != 0 ? offset - kept : offset,
                     .size = kept == 0 ? size : kept,
                     .start_time = start_time,
                     .end_time = id.time,
                     .moment = moment,
                     .cpu = id.cpu,
                     .tid = id.tid,
                     .is_raw = (flags & kFormat) == kRawFormat,
                     .is_truncated = (flags & kTruncated) != 0});
}

void TraceIndex::AddPayload(const perf::Record& record) {
  ByteReader in(record.body);
  const auto size = in.Read<uint64_t>();
  const auto offset = in.Read<uint64_t>();
  in.Skip(sizeof(uint64_t) + sizeof(uint32_t));
  const auto tid = in.Read<int32_t>();
  const auto cpu = in.Read<uint32_t>();
  if (!in.ok() || size == 0) return;
  ++payload_count_;
  has_buffers_by_thread_ |= cpu == kNoCpu;
  payloads_[BufferOf(cpu, tid)].push_back({offset, record.payload_offset(), size});
  if (has_aux_records_) return;
  whole_payloads_.push_back({.offset = offset, .size = size, .cpu = cpu, .tid = tid});
}

void TraceIndex::AddTimeConversion(Bytes body) {
  ByteReader in(body);
  TimeConversion conversion{in.Read<uint64_t>(), in.Read<uint64_t>(), in.Read<uint64_t>()};
  if (!in.ok() || conversion.shift > 32 || conversion.multiplier == 0) return;
  const auto first_tick = in.Read<uint64_t>();
  const auto mask = in.Read<uint64_t>();
  in.Skip(1);
  if (const bool is_short = in.Read<uint8_t>() != 0; is_short) {
    conversion.first_tick = first_tick;
    conversion.mask = mask;
  }
  time_conversion_ = conversion;
}

void TraceIndex::Close() {
  history_.Mark(static_cast<uint32_t>(blocks_.size()));
  if (!has_aux_records_) blocks_ = std::move(whole_payloads_);
  for (AuxBlock& block : blocks_) {
    block.buffer = BufferOf(has_buffers_by_thread_ ? kNoCpu : block.cpu, block.tid);
  }
  for (auto& [buffer, payloads] : payloads_)
    std::ranges::stable_sort(payloads, {}, &Payload::offset);
  for (Unit& unit : units_) {
    if (const auto found = hardware_ids_.find(unit.cpu); found != hardware_ids_.end()) {
      unit.trace_id = found->second.trace_id;
      unit.sink = found->second.sink;
    } else if (!hardware_ids_.empty() && !hardware_ids_.contains(kNoCpu)) {
      unit.trace_id = 0;  // It never traced, and the id in the header may be another's by now.
    }
  }
}

const Unit& TraceIndex::UnitOf(const AuxBlock& block) const {
  const auto found = std::ranges::find(units_, block.cpu, &Unit::cpu);
  return found == units_.end() ? units_.front() : *found;
}

const Unit* TraceIndex::FindUnit(uint8_t trace_id, const AuxBlock& block) const {
  const uint32_t sink = UnitOf(block).sink;
  const Unit* found = nullptr;
  for (const Unit& unit : units_) {
    if (unit.trace_id == trace_id && (found == nullptr || unit.sink == sink)) found = &unit;
  }
  return found;
}

std::span<const Payload> TraceIndex::PayloadsFrom(BufferId buffer, uint64_t offset) const {
  const auto found = payloads_.find(buffer);
  if (found == payloads_.end()) return {};
  const std::vector<Payload>& payloads = found->second;
  const auto later = std::ranges::upper_bound(payloads, offset, {}, &Payload::offset);
  if (later == payloads.begin()) return {};
  return {later - 1, payloads.end()};
}

}  // namespace tracemill::etm
