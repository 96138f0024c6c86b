#include <memory>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "model/events/event_sorter.h"
#include "readers/hitrace/hitrace_formats.h"
#include "readers/hitrace/profiler/container.h"
#include "readers/hitrace/profiler/embedded_samples.h"
#include "readers/hitrace/profiler/ftrace_plugin.h"

namespace tracemill {
namespace hitrace {
namespace {

constexpr uint64_t kBytesPerStep = uint64_t{2} << 20;
constexpr int kEventsPerStep = 1 << 16;
constexpr size_t kMaxNamedPlugins = 32;
constexpr size_t kMaxPluginName = 128;

constexpr std::string_view kOpenInSmartPerf = "SmartPerf or DevEco Studio opens it.";
constexpr Problem kOtherPlugin{"hiprofiler.other-plugins", Severity::kNote,
                               "the data of a plugin other than ftrace and hiperf was left out",
                               kOpenInSmartPerf};

// The CPUs' batches overlap in time, so the events are sorted in scratch storage.
class ProfilerReader final : public Reader {
 public:
  explicit ProfilerReader(const ReaderSetup& setup)
      : setup_(setup),
        sorter_(setup.context.scratch),
        ftrace_(setup.context.model, sorter_),
        out_(setup) {
    setup.summary.system = "OpenHarmony";
    walk_.emplace(*setup.source, setup.context.diagnostics);
  }

  Result<Work> Step() override {
    if (phase_ == Phase::kSamples) return ReadSamples();
    if (phase_ == Phase::kSurvey) {
      TM_TRY(Survey());
    } else if (phase_ == Phase::kDecode) {
      Decode();
    } else {
      SendEvents();
    }
    return Work::kMore;
  }

  double progress() const override {
    double within =
        static_cast<double>(walk_->offset()) / static_cast<double>(setup_.source->size());
    if (phase_ == Phase::kSend)
      within = static_cast<double>(sent_) / static_cast<double>(sorter_.size());
    if (phase_ == Phase::kSamples) within = samples_ ? samples_->progress() : 0;
    return (Raw(phase_) + within) / (Raw(Phase::kSamples) + 1);
  }

 private:
  enum class Phase : uint8_t { kSurvey, kDecode, kSend, kSamples };

  // Returns whether the walk is done.
  template <typename Visit>
  bool Walk(Visit visit) {
    const FileOffset stop = walk_->offset() + kBytesPerStep;
    while (!walk_->done() && walk_->offset() < stop) {
      if (const std::optional<PluginData> data = walk_->Advance()) visit(*data);
    }
    return walk_->done();
  }

  Status Survey() {
    if (!Walk([this](const PluginData& data) { SurveyData(data); })) return Ok();
    ftrace_.EndSurvey();
    clocks_ = walk_->clocks();
    if (!ftrace_.has_events() && recordings_.empty()) return NothingToConvert();
    setup_.summary.streams =
        (ftrace_.has_events() ? kEventStream : 0) | (recordings_.empty() ? 0 : kSampleStream);
    setup_.summary.facts.push_back({"Plugins", absl::StrJoin(plugins_, ", ")});
    for (const std::string& plugin : plugins_) {
      if (plugin == FtracePlugin::kName || plugin == kHiperfPlugin) continue;
      setup_.context.diagnostics.Add(kOtherPlugin, {.count = 0, .detail = plugin});
    }
    walk_.emplace(*setup_.source, repeated_diagnostics_);
    phase_ = ftrace_.has_events() ? Phase::kDecode : Phase::kSamples;
    return Ok();
  }

  void SurveyData(const PluginData& data) {
    if (data.kind == PluginData::Kind::kPerfData && data.size > 0) recordings_.push_back(data);
    if (data.plugin == FtracePlugin::kName) ftrace_.Survey(data.message);
    if (!data.plugin.empty() && !data.plugin.ends_with("_config") &&
        plugins_.size() < kMaxNamedPlugins) {
      plugins_.insert(Printable(data.plugin.substr(0, kMaxPluginName)));
    }
  }

  Failure NothingToConvert() const {
    constexpr std::string_view kRecordAgain =
        "To get a timeline or stacks, record with ftrace-plugin or hiperf-plugin.";
    if (plugins_.empty())
      return Empty("this hiprofiler file holds no data", std::string(kRecordAgain));
    return Empty(
        absl::StrCat("this hiprofiler file has no trace events and no samples, only data of: ",
                     absl::StrJoin(plugins_, ", ")),
        absl::StrCat(kOpenInSmartPerf, " ", kRecordAgain));
  }

  void Decode() {
    const auto decode = [this](const PluginData& data) {
      if (data.plugin != FtracePlugin::kName || ftrace_.Decode(data.message)) return;
      ReportDamagedMessage(data.offset, setup_.context.diagnostics);
    };
    if (!Walk(decode)) return;
    ftrace_.Finish(out_.losses(), setup_.context.diagnostics);
    sorter_.Rewind();
    phase_ = Phase::kSend;
  }

  void SendEvents() {
    for (int count = 0; count < kEventsPerStep; ++count, ++sent_) {
      const TraceEvent* const event = sorter_.Next();
      if (event == nullptr) return EndEvents();
      out_.AddCopy(*event);
    }
  }

  void EndEvents() {
    Summary& summary = setup_.summary;
    phase_ = Phase::kSamples;
    if (Status status = out_.Finish(); !status) {
      failures_.push_back(std::move(status).error());
      summary.streams &= ~kEventStream;
      return;
    }
    has_read_any_ = true;
    summary.clock = ftrace_.clock();
    if (const uint64_t then = clocks_.Of(summary.clock); then != 0) {
      summary.unix_time = summary.first_time + (clocks_.real - then);
    }
  }

  // A recording that cannot be read costs only itself.
  Result<Work> ReadSamples() {
    if (next_recording_ == recordings_.size()) return Conclude();
    if (!samples_) samples_.emplace(setup_, clocks_, recordings_[next_recording_]);
    Result<Work> work = samples_->Step();
    if (work == Work::kMore || (!work && work.error().kind == ErrorKind::kUsage)) return work;
    has_read_any_ = has_read_any_ || work;
    if (!work) failures_.push_back(std::move(work).error());
    samples_.reset();
    ++next_recording_;
    return Work::kMore;
  }

  Result<Work> Conclude() {
    if (!has_read_any_) return Failure(failures_.front());
    for (const Error& error : failures_) {
      setup_.context.diagnostics.Add({"hiprofiler.unreadable-part", Severity::kWarning,
                                      "a part of the file gave nothing", error.remedy},
                                     {.count = 0, .detail = error.message});
    }
    return Work::kDone;
  }

  ReaderSetup setup_;
  Phase phase_ = Phase::kSurvey;
  std::optional<ContainerWalk> walk_;
  Diagnostics repeated_diagnostics_;  // The second walk meets what the first has reported.
  ClockSnapshot clocks_;
  std::set<std::string> plugins_;

  EventSorter sorter_;
  FtracePlugin ftrace_;
  EventOutput out_;
  uint64_t sent_ = 0;

  std::vector<PluginData> recordings_;
  size_t next_recording_ = 0;
  std::optional<EmbeddedSamples> samples_;

  bool has_read_any_ = false;
  std::vector<Error> failures_;
};

bool Recognize(Bytes head) { return AsText(head).starts_with(kProfilerMagic); }

Result<std::unique_ptr<Reader>> Open(const ReaderSetup& setup) {
  return std::make_unique<ProfilerReader>(setup);
}

}  // namespace
}  // namespace hitrace

const InputFormat kHiprofilerFormat{"hiprofiler", "hiprofiler trace", hitrace::Recognize,
                                    hitrace::Open};

}  // namespace tracemill
