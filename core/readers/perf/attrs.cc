#include "readers/perf/attrs.h"

#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

using enum SampleField;

// The bytes that those of `fields` take which the attr has.
template <typename... Fields>
size_t SizeOf(const Attr& attr, Fields... fields) {
  return (size_t{attr.Has(fields)} + ...) * sizeof(uint64_t);
}

// Empty if the record is too short.
Bytes Last(Bytes body, size_t size) { return size <= body.size() ? body.last(size) : Bytes(); }

}  // namespace

Attr Attr::Parse(Bytes bytes) {
  return {.type = ReadField<uint32_t>(bytes, 0),
          .config = ReadField<uint64_t>(bytes, 8),
          .period_or_frequency = ReadField<uint64_t>(bytes, 16),
          .sample_type = ReadField<uint64_t>(bytes, 24),
          .read_format = ReadField<uint64_t>(bytes, 32),
          .flags = ReadField<uint64_t>(bytes, 40),
          .branch_sample_type = ReadField<uint64_t>(bytes, 72),
          .user_register_mask = ReadField<uint64_t>(bytes, 80),
          .clock_id = ReadField<int32_t>(bytes, 92)};
}

bool AttrTable::Add(Attr attr, Bytes ids) {
  if (attrs_.size() == kMaxAttrs) return false;
  attr.index = static_cast<uint32_t>(attrs_.size());
  attrs_.push_back(std::move(attr));
  by_id_.reserve(by_id_.size() + std::min(ids.size() / sizeof(uint64_t), kMaxIds - id_count_));
  for (ByteReader in(ids); in.remaining() >= sizeof(uint64_t);) {
    if (!AddId(attrs_.size() - 1, in.Read<uint64_t>())) return false;
  }
  return true;
}

bool AttrTable::AddId(uint64_t index, uint64_t id) {
  if (index >= attrs_.size() || id_count_ == kMaxIds) return false;
  ++id_count_;
  by_id_[id] = &attrs_[static_cast<size_t>(index)];
  return true;
}

Attr* AttrTable::Find(uint64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

// All attrs keep the id at one place, so the first tells where.
const Attr& AttrTable::FindOwner(const Record& record) const {
  const Attr& first = attrs_.front();
  const bool has_identifier = first.Has(kIdentifier);
  if (!has_identifier && !first.Has(kId)) return first;
  uint64_t id = 0;
  if (record.type == RecordType::kSample) {
    id = ReadField<uint64_t>(record.body,
                             has_identifier ? 0 : SizeOf(first, kIp, kTid, kTime, kAddr));
  } else if (first.Has(AttrFlag::kSampleIdAll)) {
    const size_t from_end = has_identifier ? sizeof id : SizeOf(first, kId, kStreamId, kCpu);
    id = ReadField<uint64_t>(Last(record.body, from_end), 0);
  }
  const Attr* const owner = Find(id);
  return owner != nullptr ? *owner : first;
}

SampleId AttrTable::SampleIdOf(const Record& record) const {
  if (!IsKernelType(record.type) || attrs_.empty()) return {};
  const Attr& attr = OwnerOf(record);
  const bool is_sample = record.type == RecordType::kSample;
  if (!is_sample && !attr.Has(AttrFlag::kSampleIdAll)) return {};

  ByteReader in(
      is_sample ? record.body
                : Last(record.body, SizeOf(attr, kTid, kTime, kId, kStreamId, kCpu, kIdentifier)));
  SampleId id;
  if (is_sample) in.Skip(SizeOf(attr, kIdentifier, kIp));
  if (attr.Has(kTid)) {
    id.pid = in.Read<int32_t>();
    id.tid = in.Read<int32_t>();
  }
  if (attr.Has(kTime)) id.time = in.Read<Nanoseconds>();
  in.Skip(SizeOf(attr, kId, kStreamId) + (is_sample ? SizeOf(attr, kAddr) : 0));
  if (attr.Has(kCpu)) id.cpu = in.Read<uint32_t>();
  return in.ok() ? id : SampleId();
}

Nanoseconds AttrTable::TimeOf(const Record& record) const {
  if (record.type != RecordType::kSample || attrs_.empty()) return SampleIdOf(record).time;
  const Attr& attr = OwnerOf(record);
  if (!attr.Has(kTime)) return {};
  return ReadField<Nanoseconds>(record.body, SizeOf(attr, kIdentifier, kIp, kTid));
}

}  // namespace tracemill::perf
