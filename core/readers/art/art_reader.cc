#include "readers/art/art_reader.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "readers/art/limits.h"
#include "readers/art/replay.h"
#include "readers/art/survey.h"
#include "symbols/symbol_store.h"

namespace tracemill::art {
namespace {

constexpr uint64_t kStepSize = uint64_t{4} << 20;
constexpr double kSurveyShare = 0.2;  // Of the time, roughly.

constexpr Problem kOverflow{
    "art.overflow", Severity::kWarning,
    "the trace buffer filled up, so the recording stops early and whole threads may be missing",
    "Record with a larger buffer, or with `am profile start --streaming`."};
constexpr Problem kCut{"art.cut", Severity::kWarning,
                       "the trace is cut short, and was read as far as it goes",
                       "Stop the recording, and let the file stop growing, before you copy it."};
constexpr Problem kNoSummary{
    "art.no-summary", Severity::kWarning,
    "the trace has no summary at its end, so its last calls and some names may be missing",
    "Stop the recording, and let the file stop growing, before you copy it."};
constexpr Problem kUnreadableBytes{"art.damaged", Severity::kWarning,
                                   "bytes are damaged, and were left out",
                                   "Copy the file again with `adb pull`."};
constexpr Problem kUnreadableLines{"art.damaged-names", Severity::kWarning,
                                   "declarations of threads or methods could not be read", ""};
constexpr Problem kUnusedRecords{"art.unknown-action", Severity::kWarning,
                                 "records are neither entries nor exits, and were left out", ""};
constexpr Problem kLostExits{"art.lost-exits", Severity::kWarning,
                             "calls have no exit, and end where their caller does", ""};
constexpr Problem kIgnoredExits{"art.ignored-exits", Severity::kWarning,
                                "exits match no open call, and were left out", ""};
constexpr Problem kUndeclaredMethods{
    "art.undeclared-methods", Severity::kNote,
    "methods that the trace does not name are shown by their ids, as [method 0x…]", ""};
constexpr Problem kUnlistedThreads{
    "art.unlisted-threads", Severity::kNote,
    "threads that the trace does not name are shown by their ids, as [thread …]", ""};
constexpr Problem kSampled{
    "art.sampled", Severity::kNote,
    "the trace was sampled, so `calls` are not call counts: they count how often a method came "
    "into a sample after being out of the one before",
    "For call counts, record without sampling."};
constexpr Problem kCpuClockOnly{
    "art.cpu-clock", Severity::kNote,
    "the trace has only each thread's CPU time, so threads do not line up and waits do not show",
    "For a timeline, record with the wall clock or with both."};

std::string_view LayoutName(Layout layout) {
  if (layout == Layout::kClassic) return "classic";
  if (layout == Layout::kStreaming) return "streaming";
  return layout == Layout::kMethodFirst ? "method-first" : "time-first";
}

std::string_view ClockName(const Timing& timing) {
  if (timing.has_two_clocks) return "wall and thread CPU";
  return timing.time_is_cpu ? "thread CPU" : "wall";
}

class ArtReader final : public Reader {
 public:
  explicit ArtReader(ReaderSetup setup) : setup_(std::move(setup)) {}

  Result<Work> Step() override {
    if (!decoder_) {
      TM_TRY(Open());
    } else if (!decoder_->done()) {
      TM_TRY(Decode());
    } else if (!replay_) {
      TM_TRY(ConcludeSurvey());
      if (setup_.out.slices == nullptr) return Work::kDone;
      BeginReplay();
    } else {
      ConcludeReplay();
      return Work::kDone;
    }
    return Work::kMore;
  }

  double progress() const override {
    if (!decoder_) return 0;
    const double share =
        static_cast<double>(decoder_->offset()) / static_cast<double>(setup_.source->size());
    return replay_ ? kSurveyShare + ((1 - kSurveyShare) * share) : kSurveyShare * share;
  }

 private:
  Status Open() {
    SourceCursor in(*setup_.source);
    const std::string_view start = AsText(in.Peek());
    if (start.starts_with("*version\r")) {
      return Fail("the method trace has had its line ends changed, which damages its records",
                  "`adb shell cat` and text editors do that. Copy it again with `adb pull`.");
    }
    const bool has_key_text = start.starts_with('*');
    if (has_key_text && !TM_TRY(declarations_.ReadKeyText(in))) {
      return Fail("the method trace ends inside its table of names, before any record",
                  std::string(kCut.remedy));
    }
    header_ = TM_TRY(ReadHeader(in, has_key_text));
    decoder_ = RecordDecoder::Create(*setup_.source, header_, &declarations_);
    return Ok();
  }

  Status Decode() {
    const FileOffset end = decoder_->offset() + kStepSize;
    while (!decoder_->done() && decoder_->offset() < end) {
      const Run run = TM_TRY(decoder_->Next());
      if (run.records.empty()) continue;
      if (replay_) {
        replay_->Add(run);
        TM_TRY(Within(kMaxMethods, frames_->size()));
      } else {
        TM_TRY(survey_.Add(run));
      }
    }
    return Ok();
  }

  Status ConcludeSurvey() {
    timing_ = Timing::Of(header_, declarations_.settings(), survey_.EveryThreadStartsAtZero());
    const bool is_sampled = survey_.LooksSampled(decoder_->findings());
    Summarize(is_sampled);
    if (survey_.totals().records == 0) return NoRecords();
    ReportGaps();
    if (is_sampled) Note(kSampled);
    if (timing_.time_is_cpu) Note(kCpuClockOnly);
    return Ok();
  }

  void BeginReplay() {
    Context& context = setup_.context;
    frames_ = std::make_unique<MethodFrames>(
        declarations_, setup_.symbols.FindProguardMapping(context.diagnostics), context.model);
    ThreadNames names(declarations_, header_, survey_.threads().front().id, context.model);
    replay_ = std::make_unique<Replay>(survey_, timing_, names, *frames_, *setup_.out.slices);
    Count(kUnlistedThreads, names.unlisted_count());
    decoder_ = RecordDecoder::Create(*setup_.source, header_, nullptr);
  }

  void ConcludeReplay() {
    replay_->Finish();
    Count(kUndeclaredMethods, frames_->undeclared_count());
    setup_.summary.first_time = replay_->first_time();
    setup_.summary.last_time = replay_->last_time();
  }

  bool IsCut() const {
    const Findings& findings = decoder_->findings();
    const uint64_t read = survey_.totals().records + findings.unused_records;
    const bool is_short = header_.layout == Layout::kClassic &&
                          read < declarations_.settings().record_count.value_or(0);
    return findings.is_cut || is_short;
  }

  Failure NoRecords() const {
    if (decoder_->findings().unreadable_size > 0) {
      return Damaged(decoder_->findings().first_unreadable, "no record can be read");
    }
    if (IsCut() || !declarations_.has_key_text()) {
      return Empty("the method trace ends before its first record", std::string(kCut.remedy));
    }
    if (declarations_.settings().has_overflowed) {
      return Empty("the trace buffer filled up before any record was kept",
                   std::string(kOverflow.remedy));
    }
    return Empty("the method trace has no records",
                 "No Java or Kotlin method ran while it was recorded. Record for longer, while you "
                 "use the app.");
  }

  void ReportGaps() {
    const Findings& findings = decoder_->findings();
    if (declarations_.settings().has_overflowed) Note(kOverflow);
    if (!declarations_.has_key_text()) {
      Note(kNoSummary, Assumptions());
    } else if (IsCut()) {
      Note(kCut);
    }
    Count(kUnreadableBytes, findings.unreadable_size, findings.first_unreadable);
    Count(kUnreadableLines, declarations_.unreadable_lines());
    Count(kUnusedRecords, findings.unused_records);
    Count(kLostExits, survey_.totals().lost_exits);
    Count(kIgnoredExits, survey_.totals().ignored_exits);
  }

  // What only the summary would have told.
  std::string Assumptions() const {
    const bool lacks_unit = header_.layout == Layout::kMethodFirst;
    const bool lacks_clock = !header_.has_two_clocks && header_.layout != Layout::kTimeFirst;
    if (!lacks_unit && !lacks_clock) return "";
    return absl::StrCat("its times are taken as ", ClockName(timing_), " time",
                        lacks_unit ? " in nanoseconds" : "");
  }

  void Summarize(bool is_sampled) {
    Summary& summary = setup_.summary;
    if (declarations_.settings().vm == "dalvik") summary.format = "Dalvik method trace";
    summary.system = "Android";
    summary.unix_time = timing_.unix_time;
    summary.clock = timing_.origin_ns != 0 ? "monotonic" : "";
    summary.thread_count = survey_.threads().size();
    summary.events.push_back(
        {.name = "method entries and exits", .count = survey_.totals().records});
    summary.facts.push_back(
        {"Layout", absl::StrCat("version ", header_.version, ", ", LayoutName(header_.layout))});
    summary.facts.push_back({"Clocks", std::string(ClockName(timing_))});
    if (is_sampled) summary.facts.push_back({"Recorded by", "sampling"});
    if (const uint64_t early = survey_.totals().exits_without_entry; early > 0) {
      summary.facts.push_back({"Calls begun before the trace", absl::StrCat(early)});
    }
  }

  void Note(const Problem& problem, std::string_view detail = "") {
    setup_.context.diagnostics.Add(problem, {.count = 0, .detail = detail});
  }

  void Count(const Problem& problem, uint64_t count, std::optional<FileOffset> at = std::nullopt) {
    if (count > 0) setup_.context.diagnostics.Add(problem, {.count = count, .at = at});
  }

  ReaderSetup setup_;
  Declarations declarations_;
  Header header_;
  std::unique_ptr<RecordDecoder> decoder_;  // Of the pass that is under way.
  Survey survey_;
  Timing timing_;
  std::unique_ptr<MethodFrames> frames_;
  std::unique_ptr<Replay> replay_;
};

bool Recognize(Bytes head) {
  return AsText(head).starts_with("*version\n") || AsText(head).starts_with("*version\r") ||
         StartsWithHeader(head);
}

Result<std::unique_ptr<Reader>> Open(const ReaderSetup& setup) {
  setup.summary.streams = kSliceStream;
  return std::make_unique<ArtReader>(setup);
}

}  // namespace
}  // namespace tracemill::art

namespace tracemill {

constinit const InputFormat kArtFormat{"art", "ART method trace", art::Recognize, art::Open};

}  // namespace tracemill
