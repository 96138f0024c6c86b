#include "readers/pprof/frame_importer.h"

#include <algorithm>

#include "base/scan.h"
#include "symbols/demangle.h"

namespace tracemill::pprof {
namespace {

constexpr Problem kBadPattern{
    .id = "pprof.bad-pattern",
    .severity = Severity::kWarning,
    .text = "the profile's drop_frames or keep_frames is no regular expression, and was not used",
    .remedy = "`tracemill dump` prints them."};

// What pprof matches: with no parameters, and without the dot that PowerPC puts first.
std::string_view BareName(std::string_view name) {
  scan::Skip(name, ".");
  for (size_t at = name.find('('); at != std::string_view::npos; at = name.find('(', at + 1)) {
    const std::string_view before = name.substr(0, at);
    const std::string_view after = name.substr(at);
    const bool is_of_name = after.starts_with("(anonymous namespace)") ||
                            (before.ends_with("operator") && after.starts_with("()"));
    if (!is_of_name) return before;
  }
  return name;
}

}  // namespace

FrameImporter::FrameImporter(const File& file, Context& context)
    : file_(file),
      model_(context.model),
      dropped_(PatternAt(file.tables().drop_frames_text(), context.diagnostics)),
      kept_(PatternAt(file.tables().keep_frames_text(), context.diagnostics)),
      dense_(static_cast<size_t>(file.tables().locations_size()) + 1) {
  // With no way to tell what is to be kept, all is.
  if (kept_.empty() && !file.Text(file.tables().keep_frames_text()).empty()) dropped_ = {};
}

Patterns FrameImporter::PatternAt(uint64_t index, Diagnostics& diagnostics) const {
  const std::string text(file_.Text(index));
  if (text.empty()) return {};
  const Result<Patterns> pattern = Patterns::Compile("", {&text, 1});
  if (!pattern) diagnostics.Add(kBadPattern, {.count = 0});
  return pattern.value_or(Patterns());
}

FrameImporter::Imported FrameImporter::Import(uint64_t location_id) {
  const Location* const location = file_.FindLocation(location_id);
  if (location == nullptr) {
    ++undefined_;
    return {.frame = model_.frames.Intern({})};
  }
  Frame frame{.mapping = MappingOf(file_.FindMapping(location->mapping_id())),
              .address = RuntimeAddress{location->address()}};
  const BinaryId binary = model_.mappings[frame.mapping].binary;
  size_t dropped_lines = 0;
  for (const Line& line : location->lines()) {
    const Function* const function = file_.FindFunction(line.function_id());
    if (function == nullptr) {
      ++undefined_;
      continue;
    }
    const auto [entry, is_new] = functions_.try_emplace({function, binary});
    if (is_new) entry->second = ImportFunction(*function, binary);
    const auto [id, is_dropped] = entry->second;
    if (id == FunctionId::kNone) continue;
    frame.lines.push_back({.function = id, .number = static_cast<uint32_t>(line.number())});
    if (is_dropped) dropped_lines = frame.lines.size();
  }
  if (dropped_lines == 0) return {.frame = model_.frames.Intern(frame)};
  if (dropped_lines == frame.lines.size()) return {model_.frames.Intern(frame), Fate::kDropped};
  frame.lines.erase(frame.lines.begin(), frame.lines.begin() + dropped_lines);
  return {model_.frames.Intern(frame), Fate::kLast};
}

FrameImporter::ImportedFunction FrameImporter::ImportFunction(const Function& function,
                                                              BinaryId binary) {
  StringId name = Text(function.name_text());
  const StringId system_name = Text(function.system_name_text());
  // A tool that does not demangle gives one name for both, and leaves the rest to the reader.
  if (name == StringId::kEmpty || name == system_name) {
    name = model_.strings.Intern(Demangle(model_.strings[system_name]));
  }
  if (name == StringId::kEmpty) return {};
  const std::string_view bare_name = dropped_.empty() ? "" : BareName(model_.strings[name]);
  return {.id = model_.functions.Intern({.name = name,
                                         .system_name = system_name,
                                         .file = Text(function.file_text()),
                                         .start_line = static_cast<uint32_t>(function.start_line()),
                                         .binary = binary}),
          .is_dropped = dropped_.WholeMatch(bare_name) && !kept_.WholeMatch(bare_name)};
}

MappingId FrameImporter::MappingOf(const Mapping* mapping) {
  if (mapping == nullptr) return MappingId::kNone;
  if (const auto known = mappings_.find(mapping); known != mappings_.end()) return known->second;
  const BinaryId binary =
      model_.binaries.Intern({.path = Text(mapping->file_text()),
                              .build_id = BuildId::FromHex(file_.Text(mapping->build_id_text()))});
  if (binary != BinaryId::kNone && mapping->has_functions()) {
    BinaryReport& report = model_.ReportOf(binary);
    report.status = BinaryStatus::kInRecording;
    report.has_names = true;
    report.has_lines |= mapping->has_line_numbers();
  }
  return mappings_[mapping] =
             model_.mappings.Intern({.binary = binary,
                                     .start = RuntimeAddress{mapping->start()},
                                     .limit = RuntimeAddress{mapping->limit()},
                                     .offset = FileOffset{mapping->file_offset()}});
}

}  // namespace tracemill::pprof
