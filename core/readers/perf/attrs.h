// The events of a recording, and which of them a record belongs to.
#pragma once

#include <deque>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "base/types.h"
#include "readers/perf/record.h"

namespace tracemill::perf {

// The bit numbers of sample_type.
enum class SampleField : uint8_t {
  kIp,
  kTid,
  kTime,
  kAddr,
  kRead,
  kCallchain,
  kId,
  kCpu,
  kPeriod,
  kStreamId,
  kRaw,
  kBranchStack,
  kRegsUser,
  kStackUser,
  kIdentifier = 16,
  kServerPid = 31,  // hiperf's.
};

// The bit numbers of perf_event_attr's flags.
enum class AttrFlag : uint8_t {
  kInherit = 1,
  kExcludeUser = 4,
  kExcludeKernel = 5,
  kFrequency = 10,
  kSampleIdAll = 18,
  kUseClockId = 25,
};

// A perf_event_attr.
struct Attr {
  uint32_t type = 0;
  uint64_t config = 0;
  uint64_t period_or_frequency = 0;
  uint64_t sample_type = 0;
  uint64_t read_format = 0;
  uint64_t flags = 0;
  uint64_t branch_sample_type = 0;
  uint64_t user_register_mask = 0;
  int32_t clock_id = 0;

  uint32_t index = 0;  // In its table.
  std::string name;    // As the recorder spelled it. Recording::EventName always has one.

  // Fields that a shorter, older attr lacks are 0.
  static Attr Parse(Bytes bytes);

  bool Has(SampleField field) const { return (sample_type >> Raw(field) & 1) != 0; }
  bool Has(AttrFlag flag) const { return (flags >> Raw(flag) & 1) != 0; }
};

// Where and when a record was made: a sample's own fields, or the trailer of another record.
struct SampleId {
  static constexpr uint32_t kNoCpu = ~0U;

  int32_t pid = -1;
  int32_t tid = -1;
  Nanoseconds time{};
  uint32_t cpu = kNoCpu;
};

class AttrTable {
 public:
  static constexpr size_t kMaxAttrs = 65'536;
  static constexpr size_t kMaxIds = size_t{4} << 20;

  // `ids` is an array of u64. False past a limit. References to attrs stay valid.
  bool Add(Attr attr, Bytes ids);
  bool AddId(uint64_t index, uint64_t id);

  const std::deque<Attr>& all() const { return attrs_; }
  std::deque<Attr>& all() { return attrs_; }

  // Null for an unknown id.
  Attr* Find(uint64_t id) const;

  // For a kernel record, in a table that is not empty. An unknown id means the first attr.
  const Attr& OwnerOf(const Record& record) const {
    return attrs_.size() == 1 ? attrs_.front() : FindOwner(record);
  }

  // For any record. What the record does not say keeps its default.
  SampleId SampleIdOf(const Record& record) const;
  Nanoseconds TimeOf(const Record& record) const;

 private:
  const Attr& FindOwner(const Record& record) const;

  std::deque<Attr> attrs_;
  absl::flat_hash_map<uint64_t, Attr*> by_id_;
  size_t id_count_ = 0;
};

}  // namespace tracemill::perf
