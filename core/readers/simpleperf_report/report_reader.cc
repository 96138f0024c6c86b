#include "readers/simpleperf_report/report_reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "readers/perf/losses.h"
#include "readers/perf/off_cpu.h"
#include "readers/perf/sample_queue.h"
#include "readers/perf/sample_tally.h"
#include "readers/simpleperf_report/entry_cursor.h"
#include "readers/simpleperf_report/name_table.h"
#include "readers/simpleperf_report/report.pb.h"
#include "readers/simpleperf_report/stack_entry.h"

namespace tracemill::simpleperf_report {
namespace {

constexpr std::string_view kMagic = "SIMPLEPERF";
constexpr uint16_t kVersion = 1;
constexpr size_t kBytesPerStep = size_t{4} << 20;
// How much of the file's start is searched for places to check binaries by.
constexpr FileOffset kEvidenceEnd{256 << 10};
constexpr double kSurveyShare = 0.1;

constexpr Problem kCutShort{
    "simpleperf-report.cut", Severity::kWarning,
    "the report is cut short or damaged, and the names of its functions and threads come last",
    "The samples before the break were read. An entry over the limit of 64 MiB counts as damage. "
    "Export or copy the file again."};
constexpr Problem kBadEntries{"simpleperf-report.bad-entries", Severity::kWarning,
                              "damaged entries were skipped", ""};

// An entry's only field starts at its first byte.
int FieldOf(Bytes entry) { return std::to_integer<int>(entry.front()) >> 3; }

// Names follow the samples that use them, so it reads the file twice.
class ReportReader final : public Reader {
 public:
  explicit ReportReader(const ReaderSetup& setup)
      : source_(setup.source),
        context_(setup.context),
        summary_(setup.summary),
        cursor_(*source_),
        names_(context_, setup.symbols),
        tally_(context_, summary_, setup.out.samples) {}

  Result<Work> Step() override {
    for (const FileOffset until = cursor_.offset() + kBytesPerStep; cursor_.offset() < until;) {
      const Bytes entry = cursor_.Next();
      if (entry.empty()) return out_ ? Finish() : FinishSurvey();
      out_ ? Replay(entry) : Survey(entry);
    }
    return Work::kMore;
  }

  double progress() const override {
    const double read =
        static_cast<double>(Raw(cursor_.offset())) / static_cast<double>(source_->size());
    return out_ ? kSurveyShare + (1 - kSurveyShare) * read : kSurveyShare * read;
  }

 private:
  struct Task {
    std::optional<int32_t> pid;
    StringId name{};
    ThreadId thread{};
  };

  bool Parse(Bytes entry) {
    return entry_.ParseFromArray(entry.data(), static_cast<int>(entry.size()));
  }

  void CountBad(Bytes entry) {
    if (bad_entries_.count++ == 0) bad_entries_.at = cursor_.offset() - entry.size();
  }

  void Survey(Bytes entry) {
    if (FieldOf(entry) == wire::Entry::kContextSwitchFieldNumber) return;
    if (FieldOf(entry) == StackEntry::kFieldNumber) {
      if (cursor_.offset() > kEvidenceEnd || !stack_.Parse(entry)) return;
      for (const Place& place : stack_.places) names_.AddEvidence(place);
    } else if (!Parse(entry)) {
      CountBad(entry);
    } else if (entry_.has_names()) {
      const wire::NameList& list = entry_.names();
      const auto& names =
          list.mangled_size() == list.readable_size() ? list.mangled() : list.readable();
      names_.AddFile(list.file(), list.path(), {names.begin(), names.end()});
    } else if (entry_.has_task()) {
      const wire::Task& task = entry_.task();
      tasks_[task.tid()] = {.pid = task.pid(), .name = context_.model.strings.Intern(task.name())};
    } else if (entry_.has_about()) {
      about_ = entry_.about();
    } else if (entry_.losses().lost() > 0) {
      context_.diagnostics.Add(perf::kLostSamples, {.count = entry_.losses().lost()});
    }
  }

  Result<Work> FinishSurvey() {
    if (cursor_.broken_at()) {
      context_.diagnostics.Add(kCutShort, {.count = 0, .at = cursor_.broken_at()});
    }
    for (const auto& [label, value] : {std::pair("App", about_.app()),
                                       {"App type", about_.app_kind()},
                                       {"Android SDK", about_.sdk()}}) {
      if (!value.empty()) summary_.facts.push_back({label, value});
    }
    if (about_.events().empty()) about_.add_events("events");
    Model& model = context_.model;
    for (const std::string& event : about_.events()) {
      const StringId name = model.strings.Intern(event);
      events_.push_back(model.events.Intern({name}));
      summary_.events.push_back({.name = std::string(model.strings[name])});
    }
    const std::string& sampled = about_.events(0);
    const perf::OffCpuMode mode =
        TM_TRY(perf::ChooseOffCpuMode(context_, about_.has_waits(), sampled));
    out_.emplace(mode, model, sampled, tally_);
    queue_.emplace(model.stacks, *out_);
    cursor_ = EntryCursor(*source_);
    return Work::kMore;
  }

  void Replay(Bytes entry) {
    if (FieldOf(entry) == StackEntry::kFieldNumber) {
      stack_.Parse(entry) && stack_.event < events_.size() ? AddSample() : CountBad(entry);
    } else if (FieldOf(entry) == wire::Entry::kContextSwitchFieldNumber) {
      if (!Parse(entry)) return CountBad(entry);
      const wire::Switch& change = entry_.context_switch();
      if (change.is_in()) queue_->AddWakeUp(change.tid(), Nanoseconds{change.time()});
    }
  }

  void AddSample() {
    frames_.clear();
    for (const Place& place : stack_.places) frames_.push_back(names_.FrameAt(place));
    const Sample sample{.time = stack_.time,
                        .weight = stack_.weight,
                        .event = events_[static_cast<size_t>(stack_.event)]};
    queue_->Add(stack_.tid, ThreadOf(stack_.tid), frames_, {&sample, 1});
  }

  // A thread that is not listed stands as a process of its own.
  ThreadId ThreadOf(int32_t tid) {
    Task& task = tasks_[tid];
    if (task.thread != ThreadId::kNone) return task.thread;
    Model& model = context_.model;
    const int32_t pid = task.pid.value_or(tid);
    const auto leader = tasks_.find(pid);
    const StringId process_name =
        leader != tasks_.end() ? leader->second.name : model.strings.Intern(about_.app());
    return task.thread = model.threads.Intern(
               {.pid = pid, .tid = tid, .name = task.name, .process_name = process_name});
  }

  Result<Work> Finish() {
    queue_->Flush();
    out_->Finish(context_.diagnostics);
    if (bad_entries_.count > 0) context_.diagnostics.Add(kBadEntries, bad_entries_);
    TM_TRY(tally_.Finish());
    return Work::kDone;
  }

  std::shared_ptr<Source> source_;
  Context& context_;
  Summary& summary_;
  EntryCursor cursor_;
  NameTable names_;
  perf::SampleTally tally_;
  std::optional<perf::OffCpuPairer> out_;  // Set for the second pass.
  std::optional<perf::SampleQueue> queue_;
  std::vector<FrameId> frames_;
  StackEntry stack_;
  wire::Entry entry_;
  wire::About about_;
  std::vector<EventId> events_;
  absl::flat_hash_map<int32_t, Task> tasks_;
  Occurrence bad_entries_{.count = 0};
};

bool Recognize(Bytes head) { return AsText(head).starts_with(kMagic); }

Result<std::unique_ptr<Reader>> Open(const ReaderSetup& setup) {
  const std::vector<std::byte> header = setup.source->ReadBytes({}, kHeaderSize);
  if (header.size() < kHeaderSize) {
    return Damaged(FileOffset{header.size()}, "the file ends within its header");
  }
  if (const auto version = ReadField<uint16_t>(header, kMagic.size()); version != kVersion) {
    return Fail(
        absl::StrCat("this simpleperf report has version ", version, ", and only 1 is known"),
        "Give the perf.data that it was made from.");
  }
  setup.summary.streams = kSampleStream;
  setup.summary.system = "Android";
  setup.summary.clock = "monotonic";
  return std::make_unique<ReportReader>(setup);
}

}  // namespace
}  // namespace tracemill::simpleperf_report

namespace tracemill {

const InputFormat kSimpleperfReportFormat{"simpleperf-report", "simpleperf report",
                                          simpleperf_report::Recognize, simpleperf_report::Open};

}  // namespace tracemill
