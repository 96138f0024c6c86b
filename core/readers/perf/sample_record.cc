#include "readers/perf/sample_record.h"

#include <algorithm>
#include <bit>

#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

using enum SampleField;

constexpr size_t kWord = sizeof(uint64_t);

constexpr uint64_t kReadTimes = 1 | 2;
constexpr uint64_t kReadId = 4;
constexpr uint64_t kReadGroup = 8;
constexpr uint64_t kReadLost = 16;

constexpr uint64_t kBranchHardwareIndex = uint64_t{1} << 17;
constexpr uint64_t kBranchCounters = uint64_t{1} << 19;

size_t CountBits(uint64_t bits) { return static_cast<size_t>(std::popcount(bits)); }

CounterValues ReadCounters(ByteReader& in, uint64_t format) {
  const size_t times = CountBits(format & kReadTimes);
  const size_t words = 1 + CountBits(format & (kReadId | kReadLost));
  const bool has_id = (format & kReadId) != 0;
  if ((format & kReadGroup) == 0) {
    return {.words = Words(in.Take(words + times, kWord)),
            .stride = words + times,
            .id_at = has_id ? 1 + times : 0};
  }
  const auto count = in.Read<uint64_t>();
  in.Skip(times, kWord);
  return {
      .words = Words(in.Take(count, words * kWord)), .stride = words, .id_at = has_id ? 1U : 0U};
}

BranchStack ReadBranches(ByteReader& in, uint64_t type) {
  const auto count = in.Read<uint64_t>();
  if ((type & kBranchHardwareIndex) != 0) in.Skip(kWord);
  const BranchStack branches{Words(in.Take(count, 3 * kWord))};
  if ((type & kBranchCounters) != 0) in.Skip(count, kWord);
  return branches;
}

void ReadUserRegisters(ByteReader& in, SampleRecord& sample) {
  const auto abi = in.Read<uint64_t>();
  sample.is_32_bit = abi == 1;
  if (abi == 0) return;
  sample.user_registers = Words(in.Take(CountBits(sample.attr->user_register_mask), kWord));
}

Bytes ReadUserStack(ByteReader& in) {
  const Bytes copy = in.Take(in.Read<uint64_t>());
  if (copy.empty()) return {};
  return copy.first(static_cast<size_t>(std::min<uint64_t>(in.Read<uint64_t>(), copy.size())));
}

void ReadFixedFields(ByteReader& in, const Attr& attr, SampleRecord& sample) {
  if (attr.Has(kIdentifier)) in.Skip(kWord);
  if (attr.Has(kIp)) sample.ip = in.Read<RuntimeAddress>();
  if (attr.Has(kTid)) {
    sample.id.pid = in.Read<int32_t>();
    sample.id.tid = in.Read<int32_t>();
  }
  if (attr.Has(kTime)) sample.id.time = in.Read<Nanoseconds>();
  if (attr.Has(kAddr)) in.Skip(kWord);
  if (attr.Has(kId)) in.Skip(kWord);
  if (attr.Has(kStreamId)) in.Skip(kWord);
  if (attr.Has(kCpu)) sample.id.cpu = static_cast<uint32_t>(in.Read<uint64_t>());
  if (attr.Has(kPeriod)) {
    sample.period = in.Read<uint64_t>();
  } else {
    sample.period = attr.Has(AttrFlag::kFrequency) ? 1 : attr.period_or_frequency;
  }
}

// Recent versions of `perf record --off-cpu` have a BPF program write the sample's true fields.
bool ReadWait(Bytes raw, SampleRecord& sample) {
  ByteReader in(raw);
  sample.id.pid = in.Read<int32_t>();
  sample.id.tid = in.Read<int32_t>();
  sample.period = in.Read<uint64_t>();
  sample.callchain = Words(in.Take(in.Read<uint64_t>(), kWord));
  sample.mode = CpuMode::kUser;
  sample.ip = ReadField<RuntimeAddress>(sample.callchain.bytes(), kWord);
  return in.ok();
}

}  // namespace

bool ParseSample(const AttrTable& attrs, const Record& record, SampleRecord& sample) {
  if (attrs.all().empty()) return false;
  const Attr& attr = attrs.OwnerOf(record);
  sample = {.attr = &attr, .mode = record.mode()};
  ByteReader in(record.body);
  ReadFixedFields(in, attr, sample);
  if (attr.Has(kRead)) sample.counters = ReadCounters(in, attr.read_format);
  if (attr.Has(kCallchain)) sample.callchain = Words(in.Take(in.Read<uint64_t>(), kWord));
  if (attr.Has(kRaw)) {
    const Bytes raw = in.Take(in.Read<uint32_t>());
    if (attr.name == "offcpu-time" && !ReadWait(raw, sample)) return false;
  }
  if (attr.Has(kBranchStack)) sample.branches = ReadBranches(in, attr.branch_sample_type);
  if (attr.Has(kRegsUser)) ReadUserRegisters(in, sample);
  if (attr.Has(kServerPid)) sample.server_pids = Words(in.Take(in.Read<uint64_t>(), kWord));
  if (attr.Has(kStackUser)) sample.user_stack = ReadUserStack(in);
  sample.rest = in.rest();
  return in.ok();
}

}  // namespace tracemill::perf
