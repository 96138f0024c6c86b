#include "descriptions.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "convert/formats.h"
#include "convert/option_table.h"
#include "js_value.h"

namespace tracemill {
namespace {

using emscripten::val;

// By the values of their enumerations, or by bit.
constexpr std::string_view kStreamNames[] = {"samples", "slices", "events", "branches", "profile"};
constexpr std::string_view kUseNames[] = {"file", "text", "inspect", "store"};
constexpr std::string_view kSeverityNames[] = {"note", "warning"};
constexpr std::string_view kStatusNames[] = {"missing", "in-recording", "found", "found-by-name",
                                             "wrong-build-id"};

val DescribeWords(std::string_view list) {
  const std::vector<std::string_view> words = absl::StrSplit(list, ' ', absl::SkipEmpty());
  return JsArray(words, std::identity());
}

val DescribeStreams(StreamKinds streams) {
  std::vector<std::string_view> names;
  for (size_t bit = 0; bit < std::size(kStreamNames); ++bit) {
    if ((streams >> bit & 1) != 0) names.push_back(kStreamNames[bit]);
  }
  return JsArray(names, std::identity());
}

val DescribeOutput(const OutputFormat& format) {
  return JsObject()
      .Set("id", format.id)
      .Set("label", format.label)
      .Set("use", kUseNames[Raw(format.use)])
      .Set("madeFrom", DescribeStreams(format.made_from))
      .Set("extensions", DescribeWords(format.extensions))
      .Set("opensWith", format.opens_with)
      .Build();
}

val DescribeOption(const OptionSpec& spec) {
  return JsObject()
      .Set("name", spec.name)
      .Set("aliases", DescribeWords(spec.aliases))
      .Set("kind", spec.kind())
      .Set("group", spec.group)
      .Set("placeholder", spec.placeholder)
      .Set("help", spec.help)
      .Set("choices", DescribeWords(spec.choices))
      .Set("inputs", DescribeStreams(spec.inputs))
      .Set("outputs", DescribeWords(spec.outputs))
      .Build();
}

val DescribeRecording(const Recording* recording) {
  return JsObject()
      .Set("id", recording->id)
      .Set("name", recording->file.name)
      .Set("format", recording->format->label)
      .Build();
}

val DescribeEvent(const EventTotal& event) {
  return JsObject().Set("name", event.name).Set("count", event.count).Build();
}

val DescribeFact(const Fact& fact) {
  return JsObject().Set("label", fact.label).Set("value", fact.value).Build();
}

val DescribeSummary(const Summary& summary) {
  return JsObject()
      .Set("file", summary.file)
      .Set("format", summary.format)
      .Set("streams", DescribeStreams(summary.streams))
      .Set("system", summary.system)
      .Set("device", summary.device)
      .Set("architecture", summary.architecture)
      .Set("command", summary.command)
      .Set("appVersion", summary.app_version)
      .Set("clock", summary.clock)
      .Set("unixTimeMs",
           summary.unix_time ? ToJs(Raw(*summary.unix_time) / 1'000'000) : val::null())
      .Set("firstTimeNs", absl::StrCat(Raw(summary.first_time)))
      .Set("durationNs", std::max(summary.last_time, summary.first_time) - summary.first_time)
      .Set("events", JsArray(summary.events, DescribeEvent))
      .Set("threadCount", summary.thread_count)
      .Set("facts", JsArray(summary.facts, DescribeFact))
      .Build();
}

val DescribeDiagnostic(const Diagnostic& diagnostic) {
  const auto& offset = diagnostic.first_offset;
  return JsObject()
      .Set("id", diagnostic.id)
      .Set("severity", kSeverityNames[Raw(diagnostic.severity)])
      .Set("message", diagnostic.Describe())
      .Set("remedy", Printable(diagnostic.remedy))
      .Set("count", diagnostic.count)
      .Set("firstOffset", offset ? ToJs(Raw(*offset)) : val::null())
      .Build();
}

val DescribeBinary(Model& model, BinaryId id) {
  const BinaryReport& report = model.ReportOf(id);
  return JsObject()
      .Set("path", model.strings[model.binaries[id].path])
      .Set("buildId", model.binaries[id].build_id.Hex())
      .Set("status", kStatusNames[Raw(report.status)])
      .Set("foundAt", report.found_at)
      .Set("foundBuildId", report.found_build_id.Hex())
      .Set("hasNames", report.has_names)
      .Set("hasLines", report.has_lines)
      .Set("hasUnwindTables", report.has_unwind_tables)
      .Set("hasCode", report.has_code)
      .Set("weight", report.weight)
      .Set("stacksCut", report.stacks_cut)
      .Build();
}

// Heaviest first. A binary that is mapped but holds no frame is of no interest.
std::vector<BinaryId> BinariesInUse(Model& model) {
  std::vector<bool> holds_frame(model.binaries.size());
  for (uint32_t frame = 1; frame < model.frames.size(); ++frame) {
    holds_frame[Raw(model.mappings[model.frames[FrameId{frame}].mapping].binary)] = true;
  }
  std::vector<BinaryId> used;
  for (uint32_t index = 1; index < model.binaries.size(); ++index) {
    const BinaryReport& report = model.ReportOf(BinaryId{index});
    const bool is_wanted = report.weight > 0 || report.stacks_cut > 0;
    if (holds_frame[index] || is_wanted || report.status == BinaryStatus::kWrongBuildId) {
      used.push_back(BinaryId{index});
    }
  }
  std::ranges::stable_sort(used, std::greater(),
                           [&](BinaryId id) { return model.ReportOf(id).weight; });
  return used;
}

}  // namespace

val DescribeCatalog() {
  return JsObject()
      .Set("outputs", JsArray(OutputFormats(), DescribeOutput))
      .Set("options", JsArray(OptionSpecs(), DescribeOption))
      .Build();
}

val DescribeContents(const FileContents& contents) {
  return JsObject()
      .Set("recordings", JsArray(contents.recordings, DescribeRecording))
      .Set("symbols", contents.symbols)
      .Build();
}

val DescribeJob(Job& job) {
  Model& model = job.context().model;
  return JsObject()
      .Set("summaries", JsArray(job.context().summaries, DescribeSummary))
      .Set("diagnostics", JsArray(job.diagnostics(), DescribeDiagnostic))
      .Set("binaries",
           JsArray(BinariesInUse(model), [&](BinaryId id) { return DescribeBinary(model, id); }))
      .Set("outputs",
           JsArray(job.ApplicableOutputs(), [](const OutputFormat* format) { return format->id; }))
      .Build();
}

}  // namespace tracemill
