// Each recording goes through a whole job, so that the adapters and writers meet its damage too.
#include <algorithm>

#include "base/byte_reader.h"
#include "base/text.h"
#include "convert/job.h"
#include "model/filters/filter_file.h"
#include "readers/hitrace/record_printer.h"
#include "tests/fuzz/targets.h"

namespace tracemill::fuzz {
namespace {

class NoOutput final : public Output {
 public:
  void Write(Bytes chunk) override { Use(AsText(chunk)); }

  void BeginPart(std::string_view name) override {
    TM_CHECK(!name.empty() && name != "." && name != "..");
    TM_CHECK(name.find_first_of("/\\") == std::string_view::npos && name == Printable(name));
  }
};

// Converts inputs of one format. It keeps the symbols of a fixture folder from one to the next, as
// the page does.
class Converter {
 public:
  Converter(std::string_view input_format, StreamKinds streams, std::string_view symbol_folder = "")
      : input_format_(input_format) {
    for (const OutputFormat& format : OutputFormats()) {
      if ((format.made_from & streams) != 0) outputs_.push_back(format.id);
    }
    if (symbol_folder.empty()) return;
    for (const PackedFile& file : Fixtures(symbol_folder)) {
      (void)session_.Add(file, FileRole::kSymbols);
    }
  }

  bool Convert(Bytes input) {
    const InputFormat* format =
        RecognizeInputFormat(input.first(std::min(input.size(), kHeadSize)));
    if (format == nullptr || format->id != input_format_) return false;
    const auto added = session_.Add(FileOf("input", input), FileRole::kRecording);
    if (!added) return false;
    const uint32_t id = added->recordings.front()->id;
    // The size picks the output and the options, so that a finding is one plain file.
    const size_t choice = input.size() / outputs_.size();
    Run(id, outputs_[input.size() % outputs_.size()],
        {.show_art_frames = choice % 2 == 1,
         .show_event_counters = choice % 3 == 1,
         .split = choice % 2 == 1});
    *session_.FindRecording(id) = {};
    return true;
  }

 private:
  void Run(uint32_t recording, std::string_view format, Options options) {
    NoOutput output;
    options.split = options.split && (format == "autofdo" || format == "bolt");
    const auto job = Job::Create(session_, {&recording, 1}, format, std::move(options), output);
    TM_CHECK(job.has_value());
    Result<Work> work = Work::kMore;
    while (work == Work::kMore) {
      work = (*job)->Step();
      if (work) TM_CHECK((*job)->progress().bytes_read <= (*job)->progress().bytes_total);
    }
    if (!work) CheckError(work.error());
    for (const Diagnostic& diagnostic : (*job)->diagnostics()) Use(diagnostic.Describe());
  }

  std::string_view input_format_;
  std::vector<std::string_view> outputs_;
  Session session_;
};

// The descriptions of events. What follows a NUL, or else the text itself, is the record.
bool PrintFormats(Bytes input) {
  static const hitrace::KernelTables kKernel;
  static hitrace::Interpreter interpreter(kKernel);
  static EventBatch batch(nullptr);
  ByteReader in(input);
  const std::vector<hitrace::EventFormat> formats = hitrace::ParseEventFormats(in.ReadCString());
  for (const hitrace::EventFormat& format : formats) {
    TraceEvent event;
    hitrace::RecordPrinter(format, input.size() % 2 == 0 ? 8 : 4)
        .Print(in.empty() ? input : in.rest(), interpreter, batch, event);
    TM_CHECK(!event.body.contains('\n'));
    batch.Flush();
  }
  return !formats.empty();
}

bool TimeFilter(Bytes input) {
  if (!AsText(input).contains("_BEGIN ")) return false;
  if (const auto file = ParseFilterFile(AsText(input)); !file) CheckError(file.error());
  return true;
}

#define CONVERTER(...)                       \
  [](Bytes input) {                          \
    static Converter converter(__VA_ARGS__); \
    return converter.Convert(input);         \
  }

constexpr Target kTargets[] = {
    {"perf", "perf", CONVERTER("perf", kSampleStream, "perf")},
    {"simpleperf-report", "", CONVERTER("simpleperf-report", kSampleStream)},
    {"etm", "etm", CONVERTER("perf", kSliceStream | kBranchStream, "etm")},
    {"branch-list", "", CONVERTER("branch-list", kBranchStream, "etm")},
    {"art", "", CONVERTER("art", kSliceStream)},
    {"hitrace-text", "", CONVERTER("ftrace-text", kEventStream)},
    {"hitrace-raw", "", CONVERTER("hitrace-raw", kEventStream)},
    {"ohosprof", "", CONVERTER("hiprofiler", kEventStream | kSampleStream)},
    {"pprof", "", CONVERTER("pprof", kProfileStream)},
    {"print-fmt", "fuzz/print-fmt", PrintFormats},
    {"filter-file", "perf", TimeFilter},
};

}  // namespace

std::span<const Target> RecordingTargets() { return kTargets; }

}  // namespace tracemill::fuzz
