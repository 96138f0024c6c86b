#include "readers/hitrace/profiler/ftrace_survey.h"

#include "base/text.h"

namespace tracemill::hitrace {
namespace {

enum MessageField : uint8_t { kStatistics = 1, kBatch = 2, kSymbol = 5, kThreadName = 8 };
enum EntryField : uint8_t { kKey = 1, kText = 2 };  // Of a symbol and of a thread's name.
enum StatisticsField : uint8_t { kIsEnd = 1, kOfCpu = 2, kClockName = 3 };
enum CpuStatisticsField : uint8_t { kOverrun = 3, kDropped = 8 };
enum BatchField : uint8_t { kCpu = 1, kHasLostEvents = 3 };

constexpr size_t kUsualPieceSize = size_t{32} << 10;  // Each run holds one in memory.

constexpr Problem kUnsorted{
    "hiprofiler.unsorted", Severity::kWarning,
    "events come out of order, since more than 1,024 batches overlap in time",
    "The profiler writes no such file. Copy it from the device again."};

}  // namespace

bool FtraceSurvey::Add(const PluginData& data) {
  bool is_sound = true;
  ProtoFields in(data.message);
  while (in.Advance()) {
    const auto part = [&in](uint64_t number) { return ProtoFields::Find(in.bytes(), number); };
    if (in.number() == kStatistics) {
      AddStatistics(in.bytes());
    } else if (in.number() == kBatch) {
      const size_t before = data.message.size() - in.rest().size() - in.bytes().size();
      is_sound &= AddBatch(in.bytes(), data.message_offset + before);
    } else if (in.number() == kSymbol && !part(kText).text().empty()) {
      kernel_.symbols.Add(part(kKey).value(), 0, part(kText).text());
    } else if (in.number() == kThreadName && !part(kText).text().empty()) {
      kernel_.thread_names[static_cast<int32_t>(part(kKey).value())] = part(kText).text();
    }
  }
  return is_sound && in.ok();
}

void FtraceSurvey::AddStatistics(Bytes statistics) {
  uint64_t lost = 0;
  for (ProtoFields in(statistics); in.Advance();) {
    if (in.number() == kClockName && !in.text().empty()) clock_ = Printable(in.text());
    if (in.number() != kOfCpu) continue;
    lost += ProtoFields::Find(in.bytes(), kOverrun).value() +
            ProtoFields::Find(in.bytes(), kDropped).value();
  }
  (ProtoFields::Find(statistics, kIsEnd).value() == 0 ? lost_at_start_ : lost_at_end_) = lost;
}

bool FtraceSurvey::AddBatch(Bytes batch, FileOffset offset) {
  const auto cpu = static_cast<uint16_t>(ProtoFields::Find(batch, kCpu).value());
  EventRun* run = nullptr;
  BatchPiece* piece = nullptr;
  ProtoFields in(batch);
  const FileOffset end = offset + batch.size();
  for (; in.Advance(); offset = end - in.rest().size()) {
    if (in.number() == kHasLostEvents && in.value() != 0) ++gaps_;
    if (in.number() != kEventOfBatch) continue;
    const Nanoseconds time = TimeOfEvent(in.bytes());
    if (run == nullptr || time < run->last_time || offset - piece->offset >= kUsualPieceSize)
        [[unlikely]] {
      run = &RunFor(time);
      piece = &run->pieces.emplace_back(offset, 0, cpu);
    }
    run->last_time = time;
    piece->size = static_cast<uint32_t>(end - in.rest().size() - piece->offset);
    ++event_count_;
  }
  return in.ok();
}

// Taking the first that fits gives the fewest runs.
EventRun& FtraceSurvey::RunFor(Nanoseconds time) {
  for (EventRun& run : runs_) {
    if (run.last_time <= time) return run;
  }
  if (runs_.size() < kMaxRuns) return runs_.emplace_back();
  ++unsorted_;
  return runs_.back();
}

void FtraceSurvey::Finish(Diagnostics& diagnostics) {
  kernel_.symbols.Seal();
  if (unsorted_ > 0) diagnostics.Add(kUnsorted, {.count = unsorted_});
}

Losses FtraceSurvey::losses() const {
  if (lost_at_end_ > lost_at_start_) return {.events = lost_at_end_ - lost_at_start_};
  return {.gaps = gaps_};
}

}  // namespace tracemill::hitrace
