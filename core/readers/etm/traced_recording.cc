#include "readers/etm/traced_recording.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "readers/branch_list/list_reader.h"
#include "readers/etm/trace_reader.h"
#include "readers/etm/unit.h"
#include "readers/perf/record_scanner.h"
#include "readers/perf/sample_reader.h"

namespace tracemill::etm {
namespace {

constexpr uint32_t kFirstDynamicPmu = 6;
constexpr uint32_t kSoftwarePmu = 1;
constexpr uint64_t kDummyEvent = 9;
constexpr size_t kMaxRecordsBeforeInfo = 2'000'000;
constexpr size_t kWindowSize = 64 << 10;

constexpr Problem kTraceLeftOut{"etm.trace-left-out", Severity::kWarning,
                                "only the samples of this recording are converted, not its trace",
                                "Decode it with `perf inject --itrace --strip` first."};

bool IsDynamic(const perf::Attr& attr) { return attr.type >= kFirstDynamicPmu; }

// The trace is one event, and Linux perf adds a dummy for the records of threads and maps.
bool HasSampledEvent(const perf::Recording& recording) {
  return std::ranges::count_if(recording.attrs().all(), [](const perf::Attr& attr) {
           return attr.type != kSoftwarePmu || attr.config != kDummyEvent;
         }) > 1;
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

// `damage` takes what is wrong with the recording's records.
Result<std::unique_ptr<Reader>> OpenTraceOrList(const ReaderSetup& setup,
                                                std::unique_ptr<perf::Recording> recording,
                                                Diagnostics& damage) {
  const auto list = recording->FindFeature(perf::Feature::kEtmBranchList);
  if (!list) return OpenTraceReader(setup, std::move(recording), damage);
  ReaderSetup list_setup = setup;
  list_setup.source = std::make_shared<SliceSource>(setup.source, list->offset, list->size);
  return kBranchListFormat.open(list_setup);
}

// Reads a recording that has both, each only if it is wanted. Either may turn out to be empty.
class SamplesThenTrace final : public Reader {
 public:
  explicit SamplesThenTrace(const ReaderSetup& setup) : setup_(setup) {}

  Status Open(std::unique_ptr<perf::Recording> recording) {
    const Streams& out = setup_.out;
    wants_samples_ = out.samples != nullptr;
    trace_ = TM_TRY(OpenTraceOrList(setup_, std::move(recording),
                                    wants_samples_ ? told_once_ : setup_.context.diagnostics));
    const bool gives_slices = out.slices != nullptr && (setup_.summary.streams & kSliceStream) != 0;
    setup_.summary.streams |= kSampleStream;
    if (!wants_samples_) return Ok();
    if (!gives_slices && out.branches == nullptr) trace_.reset();
    // Branch stacks would count again what the trace counts.
    ReaderSetup sample_setup = setup_;
    sample_setup.out.branches = nullptr;
    samples_ = TM_TRY(perf::OpenSampleReader(
        sample_setup, TM_TRY(perf::Recording::Open(setup_.source, told_once_))));
    return Ok();
  }

  Result<Work> Step() override { return samples_ ? StepSamples() : StepTrace(); }

  double progress() const override {
    const double for_samples = !wants_samples_ ? 0 : trace_ ? kShareOfSamples : 1;
    if (samples_) return for_samples * samples_->progress();
    return for_samples + (1 - for_samples) * trace_->progress();
  }

 private:
  static constexpr double kShareOfSamples = 0.1;

  static bool IsEmpty(const Result<Work>& work) {
    return !work && work.error().kind == ErrorKind::kEmpty;
  }

  Result<Work> StepSamples() {
    Result<Work> work = samples_->Step();
    if (!trace_ || (work != Work::kDone && !IsEmpty(work))) return work;
    has_samples_ = work.has_value();
    samples_.reset();
    return Work::kMore;
  }

  Result<Work> StepTrace() {
    Result<Work> work = trace_->Step();
    if (!has_samples_ || !IsEmpty(work)) return work;
    setup_.context.diagnostics.Add(
        {kTraceLeftOut.id, kTraceLeftOut.severity, kTraceLeftOut.text, work.error().remedy},
        {.count = 0, .detail = work.error().message});
    return Work::kDone;
  }

  ReaderSetup setup_;
  Diagnostics told_once_;  // Damage that the other pass reports.
  std::unique_ptr<Reader> samples_;
  std::unique_ptr<Reader> trace_;
  bool wants_samples_ = false;
  bool has_samples_ = false;
};

}  // namespace

Result<std::unique_ptr<Reader>> OpenIfTraced(const ReaderSetup& setup,
                                             std::unique_ptr<perf::Recording>& recording) {
  const std::optional<TraceKind> kind = recording->FindFeature(perf::Feature::kEtmBranchList)
                                            ? TraceKind::kCoreSight
                                            : FindTraceKind(*recording);
  if (!kind) return nullptr;
  Diagnostics& diagnostics = setup.context.diagnostics;
  const bool has_samples = HasSampledEvent(*recording);
  if (kind == TraceKind::kCoreSight) {
    if (!has_samples) return OpenTraceOrList(setup, std::move(recording), diagnostics);
    auto reader = std::make_unique<SamplesThenTrace>(setup);
    TM_TRY(reader->Open(std::move(recording)));
    return reader;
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
