#include "readers/perf/losses.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

constexpr uint16_t kMiscFilteredOut = 0x8000;

// simpleperf drops samples of its own accord when it cannot keep up with the kernel.
uint64_t DroppedBySimpleperf(std::string_view statistics) {
  for (std::string_view entry : absl::StrSplit(statistics, ',')) {
    uint64_t count = 0;
    if (absl::ConsumePrefix(&entry, "userspace_lost_samples=") && absl::SimpleAtoi(entry, &count)) {
      return count;
    }
  }
  return 0;
}

}  // namespace

void Losses::Apply(const Record& record) {
  if (record.type == RecordType::kLost) {
    records_ += ReadField<uint64_t>(record.body, sizeof(uint64_t));
  } else if ((record.misc & kMiscFilteredOut) == 0) {
    samples_ += ReadField<uint64_t>(record.body, 0);
  }
}

void Losses::Report(const Recording& recording, Diagnostics& diagnostics) const {
  // Recent versions of Linux perf repeat the LOST records' total as LOST_SAMPLES.
  const uint64_t lost =
      std::max(records_, samples_) + DroppedBySimpleperf(recording.Meta("record_stat"));
  if (lost > 0) diagnostics.Add(kLostSamples, {.count = lost});
}

}  // namespace tracemill::perf
