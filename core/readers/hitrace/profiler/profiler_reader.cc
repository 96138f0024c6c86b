#include <memory>
#include <optional>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "readers/hitrace/hitrace_formats.h"
#include "readers/hitrace/profiler/container.h"
#include "readers/hitrace/profiler/embedded_samples.h"
#include "readers/hitrace/profiler/ftrace_events.h"

namespace tracemill {
namespace hitrace {
namespace {

constexpr uint64_t kBytesPerStep = uint64_t{2} << 20;
constexpr size_t kMaxNamedPlugins = 32;
constexpr size_t kMaxPluginName = 128;

constexpr std::string_view kOpenInSmartPerf = "SmartPerf or DevEco Studio opens it.";
constexpr Problem kOtherPlugin{"hiprofiler.other-plugins", Severity::kNote,
                               "the data of a plugin other than ftrace and hiperf was left out",
                               kOpenInSmartPerf};

class ProfilerReader final : public Reader {
 public:
  explicit ProfilerReader(const ReaderSetup& setup)
      : setup_(setup), walk_(*setup.source, setup.context.diagnostics) {
    setup.summary.system = "OpenHarmony";
  }

  Result<Work> Step() override {
    if (phase_ == Phase::kSamples) return ReadSamples();
    if (phase_ == Phase::kSurvey) {
      TM_TRY(Survey());
    } else {
      ReadEvents();
    }
    return Work::kMore;
  }

  double progress() const override {
    double within =
        static_cast<double>(walk_.offset()) / static_cast<double>(setup_.source->size());
    if (phase_ == Phase::kEvents)
      within =
          static_cast<double>(events_->events_read()) / static_cast<double>(ftrace_.event_count());
    if (phase_ == Phase::kSamples) within = samples_ ? samples_->progress() : 0;
    return (Raw(phase_) + within) / (Raw(Phase::kSamples) + 1);
  }

 private:
  enum class Phase : uint8_t { kSurvey, kEvents, kSamples };

  Status Survey() {
    const FileOffset stop = walk_.offset() + kBytesPerStep;
    while (!walk_.done() && walk_.offset() < stop) {
      if (const std::optional<PluginData> data = walk_.Advance()) SurveyData(*data);
    }
    if (!walk_.done()) return Ok();
    ftrace_.Finish(setup_.context.diagnostics);
    const bool has_events = ftrace_.event_count() > 0;
    if (!has_events && recordings_.empty()) return NothingToConvert();
    setup_.summary.streams =
        (has_events ? kEventStream : 0) | (recordings_.empty() ? 0 : kSampleStream);
    setup_.summary.facts.push_back({"Plugins", absl::StrJoin(plugins_, ", ")});
    for (const std::string& plugin : plugins_) {
      if (plugin == kFtracePlugin || plugin == kHiperfPlugin) continue;
      setup_.context.diagnostics.Add(kOtherPlugin, {.count = 0, .detail = plugin});
    }
    if (has_events) events_.emplace(setup_, ftrace_);
    phase_ = has_events ? Phase::kEvents : Phase::kSamples;
    return Ok();
  }

  void SurveyData(const PluginData& data) {
    if (data.kind == PluginData::Kind::kPerfData && data.size > 0) recordings_.push_back(data);
    if (data.plugin == kFtracePlugin && !ftrace_.Add(data)) {
      ReportDamagedMessage(data.offset, setup_.context.diagnostics);
    }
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

  void ReadEvents() {
    Result<Work> work = events_->Step();
    if (work == Work::kMore) return;
    events_.reset();
    Summary& summary = setup_.summary;
    phase_ = Phase::kSamples;
    if (!work) {
      failures_.push_back(std::move(work).error());
      summary.streams &= ~kEventStream;
      return;
    }
    has_read_any_ = true;
    summary.clock = ftrace_.clock();
    if (const uint64_t then = walk_.clocks().Of(summary.clock); then != 0) {
      summary.unix_time = summary.first_time + (walk_.clocks().real - then);
    }
  }

  // A recording that cannot be read costs only itself.
  Result<Work> ReadSamples() {
    if (next_recording_ == recordings_.size()) return Conclude();
    if (!samples_) samples_.emplace(setup_, walk_.clocks(), recordings_[next_recording_]);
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
  ContainerWalk walk_;
  std::set<std::string> plugins_;

  FtraceSurvey ftrace_;
  std::optional<FtraceEvents> events_;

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
