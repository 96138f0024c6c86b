#include "writers/pprof/pprof_tables.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "model/pprof/profile.pb.h"
#include "model/program_path.h"

namespace tracemill {
namespace {

constexpr size_t kEntriesPerStep = 50'000;

void Put(const pprof::Profile& part, SinkBuffer& out) {
  const size_t size = part.ByteSizeLong();
  char* const at = out.Reserve(size);
  part.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(at));
  out.Commit(at + size);
}

// "Binder:812_3" is of the pool "Binder:%d_%d".
std::string PoolName(std::string_view thread_name) {
  std::string pool;
  bool is_in_number = false;
  for (const char letter : thread_name) {
    const bool is_digit = absl::ascii_isdigit(static_cast<unsigned char>(letter));
    if (!is_digit) pool += letter;
    if (is_digit && !is_in_number) pool += "%d";
    is_in_number = is_digit;
  }
  return pool;
}

// Each is a heading, a colon and a new line, and one line of text.
std::vector<std::string> Comments(const std::deque<Summary>& inputs) {
  std::vector<std::string> comments;
  const auto add = [&comments](std::string_view heading, std::string_view text) {
    std::string comment = absl::StrCat(heading, ":\n", Printable(text));
    if (text.empty() || std::ranges::contains(comments, comment)) return;
    comments.push_back(std::move(comment));
  };
  for (const Summary& input : inputs) {
    const bool is_simpleperf = absl::StrContains(input.format, "simpleperf") ||
                               absl::StrContains(input.command, "simpleperf");
    add(is_simpleperf ? "Simpleperf Record Command" : "Record Command", input.command);
  }
  add("Converted to pprof with", "tracemill");
  for (const Summary& input : inputs) add("Architecture", input.architecture);
  for (const Summary& input : inputs) add("App Version Code", input.app_version);
  return comments;
}

// The recorder's, or else the mean. 0 if the measure is not made from samples.
int64_t PeriodOf(const Profile& profile, const Measure& measure,
                 const std::deque<Summary>& inputs) {
  for (const Summary& input : inputs) {
    for (const EventTotal& event : input.events) {
      if (event.name == measure.name && event.period != 0)
        return static_cast<int64_t>(event.period);
    }
  }
  const auto counts =
      std::ranges::find(profile.measures, measure.name + "_samples", &Measure::name);
  if (counts == profile.measures.end()) return 0;
  const auto total = [](const Measure& summed) { return static_cast<uint64_t>(summed.Total()); };
  return static_cast<int64_t>(total(measure) / std::max<uint64_t>(total(*counts), 1));
}

void SetTimes(const std::deque<Summary>& inputs, pprof::Profile& head) {
  uint64_t start = 0;
  uint64_t duration = 0;
  for (const Summary& input : inputs) {
    if (input.unix_time && (start == 0 || Raw(*input.unix_time) < start))
      start = Raw(*input.unix_time);
    if (input.last_time > input.first_time) duration += input.last_time - input.first_time;
  }
  head.set_time_nanos(static_cast<int64_t>(start));
  head.set_duration_nanos(static_cast<int64_t>(duration));
}

}  // namespace

void PprofTables::WriteHead(const Profile& profile) {
  pprof::Profile head;
  for (const std::string& comment : Comments(context_.summaries))
    head.add_comments_text(Text(comment));
  comment_count_ = texts_.ids().size();

  const auto describe = [this](const Measure& measure, pprof::ValueType& type) {
    type.set_type_text(Text(measure.name));
    type.set_unit_text(Text(measure.unit));
  };
  for (const Measure& measure : profile.measures) describe(measure, *head.add_sample_types());
  const Measure& shown = profile.measures[profile.default_measure];
  head.set_default_sample_type_text(Text(shown.name));
  head.set_period(PeriodOf(profile, shown, context_.summaries));
  if (head.period() != 0) describe(shown, *head.mutable_period_type());
  SetTimes(context_.summaries, head);
  Put(head, out_);
}

std::string PprofTables::EncodeLabels(ThreadId id) {
  if (id == ThreadId::kNone) return "";
  const Thread thread = model_.threads[id];
  // pprof loses a label that is empty.
  const std::string_view name =
      thread.name == StringId::kEmpty ? "unknown" : model_.strings[thread.name];
  pprof::Sample sample;
  const auto add = [&](std::string_view key, std::string_view value) {
    pprof::Label& label = *sample.add_labels();
    label.set_key_text(Text(key));
    label.set_value_text(Text(value));
  };
  add("thread", name);
  add("threadpool", PoolName(name));
  add("pid", absl::StrCat(thread.pid));
  add("tid", absl::StrCat(thread.tid));
  return sample.SerializeAsString();
}

Work PprofTables::WriteTables() {
  if (locations_written_ < locations_.ids().size()) {
    // pprof heads its reports with the first mapping.
    if (locations_written_ == 0) {
      if (const MappingId main = MainMapping(); main != MappingId::kNone) mappings_.Of(main);
    }
    WriteLocations();
    return Work::kMore;
  }
  if (functions_written_ < functions_.ids().size()) {
    WriteFunctions();
    return Work::kMore;
  }
  WriteMappings();
  WriteStrings();
  return Work::kDone;
}

// A frame with no address gets one too, which tells pprof that it has its name already.
MappingId PprofTables::MappingOf(FrameId id) {
  const Frame& frame = model_.frames[id];
  if (frame.mapping != MappingId::kNone || frame.lines.empty()) return frame.mapping;
  return model_.mappings.Intern({.binary = model_.functions[frame.lines.back().function].binary});
}

MappingId PprofTables::MainMapping() {
  const auto is_main = [this](MappingId mapping) {
    const BinaryId binary = model_.mappings[mapping].binary;
    return binary != BinaryId::kNone &&
           std::ranges::contains(context_.summaries, binary, &Summary::main_binary);
  };
  MappingId likely{};
  for (const FrameId frame : locations_.ids()) {
    const MappingId mapping = MappingOf(frame);
    if (is_main(mapping)) return mapping;
    const StringId path = model_.binaries[model_.mappings[mapping].binary].path;
    if (likely == MappingId::kNone && LooksLikeAProgram(model_.strings[path])) likely = mapping;
  }
  for (const Summary& input : context_.summaries) {
    if (input.main_binary != BinaryId::kNone)
      return model_.mappings.Intern({.binary = input.main_binary});
  }
  return likely;
}

void PprofTables::WriteLocations() {
  pprof::Profile part;
  pprof::Location& location = *part.add_locations();
  const size_t end = std::min(locations_written_ + kEntriesPerStep, locations_.ids().size());
  while (locations_written_ < end) {
    const FrameId id = locations_.ids()[locations_written_++];
    const MappingId mapping = MappingOf(id);
    const Frame& frame = model_.frames[id];
    location.Clear();
    location.set_id(locations_written_);
    location.set_address(Raw(frame.address));
    if (mapping != MappingId::kNone || !frame.lines.empty())
      location.set_mapping_id(mappings_.Of(mapping));
    mapping_uses_.resize(model_.mappings.size());
    MappingUse& use = mapping_uses_[Raw(mapping)];
    for (const Line& line : frame.lines) {
      pprof::Line& written = *location.add_lines();
      written.set_function_id(functions_.Of(line.function));
      written.set_number(line.number);
      use.has_functions = true;
      use.has_filenames |= model_.functions[line.function].file != StringId::kEmpty;
      use.has_line_numbers |= line.number != 0;
      use.has_inline_frames |= frame.lines.size() > 1;
    }
    Put(part, out_);
  }
}

void PprofTables::WriteFunctions() {
  pprof::Profile part;
  pprof::Function& written = *part.add_functions();
  const size_t end = std::min(functions_written_ + kEntriesPerStep, functions_.ids().size());
  while (functions_written_ < end) {
    const Function& function = model_.functions[functions_.ids()[functions_written_++]];
    // Where the two names are equal, pprof cuts out brackets and so merges different functions.
    const bool would_be_cut =
        function.system_name == function.name &&
        model_.strings[function.name].find_first_of("<(") != std::string::npos;
    written.set_id(functions_written_);
    written.set_name_text(Text(function.name));
    written.set_system_name_text(would_be_cut ? 0 : Text(function.system_name));
    written.set_file_text(Text(function.file));
    written.set_start_line(function.start_line);
    Put(part, out_);
  }
}

void PprofTables::WriteMappings() {
  mapping_uses_.resize(model_.mappings.size());
  pprof::Profile part;
  pprof::Mapping& written = *part.add_mappings();
  for (const MappingId id : mappings_.ids()) {
    const Mapping& mapping = model_.mappings[id];
    const Binary& binary = model_.binaries[mapping.binary];
    const MappingUse& use = mapping_uses_[Raw(id)];
    written.set_id(mappings_.Of(id));
    written.set_start(Raw(mapping.start));
    written.set_limit(Raw(mapping.limit));
    written.set_file_offset(Raw(mapping.offset));
    written.set_file_text(Text(binary.path));
    written.set_build_id_text(Text(binary.build_id.Hex()));
    written.set_has_functions(use.has_functions);
    written.set_has_filenames(use.has_filenames);
    written.set_has_line_numbers(use.has_line_numbers);
    written.set_has_inline_frames(
        use.has_inline_frames ||
        (use.has_line_numbers && model_.ReportOf(mapping.binary).has_lines));
    Put(part, out_);
  }
}

void PprofTables::WriteStrings() {
  pprof::Profile part;
  std::string& written = *part.add_strings();
  Put(part, out_);
  for (size_t index = 0; index < texts_.ids().size(); ++index) {
    // pprof prints names to the terminal as they are.
    const std::string_view text = model_.strings[texts_.ids()[index]];
    written = index < comment_count_ ? std::string(text) : Printable(text);
    Put(part, out_);
  }
}

}  // namespace tracemill
