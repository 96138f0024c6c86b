#include "readers/perf/record_stream.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tracemill::perf {
namespace {

constexpr size_t kWorkPerStep = size_t{4} << 20;
constexpr size_t kWorkPerRecord = 128;
constexpr size_t kMaxKernelRecord = 0xffff;  // It fits the least sorting budget.
constexpr Nanoseconds kEndOfTime{std::numeric_limits<uint64_t>::max()};

constexpr Problem kUnknownRecords{"perf.unknown-records", Severity::kNote,
                                  "records of unknown types were skipped", ""};

// A small file takes less room, with some to spare for what compressed records hold.
size_t SortingBudget(const Recording& recording) {
  constexpr size_t kMost = RecordSorter::kDefaultMemoryBudget;
  return static_cast<size_t>(std::clamp<uint64_t>(recording.data().size * 16, kMost / 16, kMost));
}

}  // namespace

RecordOrder NaturalOrder(const Recording& recording) {
  return recording.recorder() == Recorder::kLinuxPerf ? RecordOrder::kTime : RecordOrder::kFile;
}

RecordStream::RecordStream(Recording& recording, RecordOrder order, Scratch& scratch,
                           Diagnostics& diagnostics)
    : recording_(recording), diagnostics_(diagnostics) {
  const std::optional<Section> init_map = recording.FindFeature(Feature::kInitMap);
  in_init_map_ = init_map.has_value();
  scanner_.emplace(recording.source(), init_map.value_or(recording.data()), diagnostics);
  if (order == RecordOrder::kTime) sorter_.emplace(scratch, SortingBudget(recording));
}

const Record* RecordStream::Next() {
  while (work_ < kWorkPerStep && !done_) {
    work_ += kWorkPerRecord;
    if (Advance()) {
      work_ += record_.body.size();
      return &record_;
    }
  }
  work_ = 0;
  return nullptr;
}

double RecordStream::progress() const {
  const uint64_t size = recording_.data().size;
  if (done_ || size == 0) return 1;
  if (in_init_map_) return 0;
  const uint64_t left = scanner_->remaining() + (sorter_ ? sorter_->held_bytes() / 2 : 0);
  return 1 - static_cast<double>(std::min(left, size)) / static_cast<double>(size);
}

// False if this turn gave no record.
bool RecordStream::Advance() {
  if (sorter_ && sorter_->Next(record_)) return true;
  if (is_scanned_) {
    done_ = true;
    return false;
  }
  if (!Scan()) return false;
  if (!sorter_ || in_init_map_) return true;
  if (record_.type == RecordType::kFinishedRound) {
    // Every buffer has been emptied since the round before ended, so nothing earlier can come.
    sorter_->Release(std::exchange(latest_before_round_, latest_));
    return false;
  }
  const Nanoseconds time = recording_.attrs().TimeOf(record_);
  if (time == Nanoseconds{} || time == kEndOfTime || record_.body.size() > kMaxKernelRecord)
    return true;
  latest_ = std::max(latest_, time);
  sorter_->Add(record_, time);
  work_ += record_.body.size();
  return false;
}

bool RecordStream::Scan() {
  if (!scanner_->Next(record_)) {
    if (scanner_->done()) Scanned();
    return false;
  }
  if (!IsKnownType(record_.type)) [[unlikely]] {
    if (unknown_.count++ == 0) unknown_.at = record_.offset;
    work_ += record_.body.size();
    return false;
  }
  if (!IsKernelType(record_.type)) recording_.Absorb(record_);
  return true;
}

void RecordStream::Scanned() {
  if (std::exchange(in_init_map_, false)) {
    scanner_.emplace(recording_.source(), recording_.data(), diagnostics_);
    return;
  }
  if (unknown_.count > 0) diagnostics_.Add(kUnknownRecords, unknown_);
  if (sorter_) sorter_->Release(kEndOfTime);
  is_scanned_ = true;
}

}  // namespace tracemill::perf
