#include "readers/etm/traced_recording.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "readers/branch_list/list_reader.h"
#include "readers/etm/trace_reader.h"
#include "readers/etm/unit.h"
#include "readers/perf/record_scanner.h"

namespace tracemill::etm {
namespace {

constexpr uint32_t kFirstDynamicPmu = 6;
constexpr uint32_t kSoftwarePmu = 1;
constexpr uint64_t kDummyEvent = 9;
constexpr size_t kMaxRecordsBeforeInfo = 2'000'000;
constexpr size_t kWindowSize = 64 << 10;

constexpr Problem kSamplesLeftOut{"etm.samples-left-out", Severity::kWarning,
                                  "only the trace of this recording is converted, not its samples",
                                  "Record the samples by themselves."};
constexpr Problem kTraceLeftOut{"etm.trace-left-out", Severity::kWarning,
                                "only the samples of this recording are converted, not its trace",
                                "Decode it with `perf inject --itrace --strip` first."};

bool IsDynamic(const perf::Attr& attr) { return attr.type >= kFirstDynamicPmu; }

bool IsSampled(const perf::Attr& attr) {
  return !IsDynamic(attr) && !(attr.type == kSoftwarePmu && attr.config == kDummyEvent);
}

// Recorders describe the trace before its first byte and before the first sample.
std::optional<TraceKind> FindTraceKind(const perf::Recording& recording) {
  if (std::ranges::none_of(recording.attrs().all(), IsDynamic)) return std::nullopt;
  Diagnostics told_later;
  perf::RecordScanner scanner(recording.source(), recording.data(), told_later, kWindowSize);
  perf::Record record;
  for (size_t turns = 0; turns < kMaxRecordsBeforeInfo && !scanner.done(); ++turns) {
    if (!scanner.Next(record)) continue;
    if (record.type == perf::RecordType::kAuxtraceInfo) return ReadField<TraceKind>(record.body, 0);
    if (record.type == perf::RecordType::kSample) break;
  }
  return std::nullopt;
}

std::string_view NameOf(TraceKind kind) {
  switch (kind) {
    case TraceKind::kIntelPt:
      return "Intel PT";
    case TraceKind::kIntelBts:
      return "Intel BTS";
    case TraceKind::kArmSpe:
      return "Arm SPE";
    default:
      return "an unknown kind of hardware trace";
  }
}

}  // namespace

Result<std::unique_ptr<Reader>> OpenIfTraced(const ReaderSetup& setup,
                                             std::unique_ptr<perf::Recording>& recording) {
  if (const auto list = recording->FindFeature(perf::Feature::kEtmBranchList)) {
    ReaderSetup list_setup = setup;
    list_setup.source = std::make_shared<SliceSource>(setup.source, list->offset, list->size);
    return kBranchListFormat.open(list_setup);
  }
  const std::optional<TraceKind> kind = FindTraceKind(*recording);
  if (!kind) return nullptr;
  Diagnostics& diagnostics = setup.context.diagnostics;
  const bool has_samples = std::ranges::any_of(recording->attrs().all(), IsSampled);
  if (kind == TraceKind::kCoreSight) {
    if (has_samples) diagnostics.Add(kSamplesLeftOut, {.count = 0});
    return OpenTraceReader(setup, std::move(recording));
  }
  if (has_samples) {
    diagnostics.Add(kTraceLeftOut, {.count = 0, .detail = NameOf(*kind)});
    return nullptr;
  }
  return Fail(absl::StrCat("this recording holds ", NameOf(*kind),
                           "; only CoreSight ETMv4 and ETE are decoded"),
              "Decode it with `perf inject --itrace --strip`, and convert the result.");
}

}  // namespace tracemill::etm
