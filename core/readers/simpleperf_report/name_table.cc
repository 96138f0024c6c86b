#include "readers/simpleperf_report/name_table.h"

#include <algorithm>
#include <utility>

#include "readers/perf/build_check.h"
#include "readers/perf/java_names.h"

namespace tracemill::simpleperf_report {
namespace {

constexpr size_t kMaxEvidence = 64;

}  // namespace

std::string_view NameTable::File::NameOf(const Place& place) const {
  const auto index = static_cast<uint32_t>(place.name);
  return index < names.size() ? names[index] : std::string_view();
}

void NameTable::AddFile(uint32_t id, std::string path, std::vector<std::string> names) {
  File& file = files_[id];
  file.path = std::move(path);
  file.names = std::move(names);
}

void NameTable::AddEvidence(const Place& place) {
  if (place.name < 0) return;
  std::vector<Place>& evidence = files_[place.file].evidence;
  if (evidence.size() < kMaxEvidence &&
      !std::ranges::contains(evidence, place.name, &Place::name)) {
    evidence.push_back(place);
  }
}

FrameId NameTable::FrameAt(const Place& place) {
  const auto [entry, is_new] = frames_.try_emplace(place);
  if (is_new) entry->second = context_.model.frames.Intern(MakeFrame(place));
  return entry->second;
}

Frame NameTable::MakeFrame(const Place& place) {
  Frame frame{.address = RuntimeAddress{Raw(place.address)}, .file_address = place.address};
  const auto found = files_.find(place.file);
  if (found == files_.end() || found->second.path.empty() || found->second.path == "unknown") {
    return frame;
  }
  File& file = found->second;
  if (file.mapping == MappingId::kNone) Load(file);
  frame.mapping = file.mapping;
  std::string_view name = file.NameOf(place);
  if (file.is_java) {
    frame.lines = line_maker_.Java(file.binary, name, proguard_);
  } else if (file.image == nullptr) {
    frame.lines = line_maker_.Native(file.binary, name, {});
  } else {
    if (name.empty()) name = file.image->SymbolAt(place.address).value_or(Symbol()).name;
    frame.lines = line_maker_.Native(file.binary, name, file.image->LinesAt(place.address));
  }
  return frame;
}

void NameTable::Load(File& file) {
  Model& model = context_.model;
  file.binary = model.binaries.Intern({.path = model.strings.Intern(file.path)});
  file.mapping = perf::WholeMapping(model, file.binary);
  file.is_java = perf::IsDexContainer(file.path) || perf::IsCompiledJava(file.path) ||
                 file.path.starts_with("[JIT");
  BinaryReport& report = model.ReportOf(file.binary);
  if (file.is_java) {
    proguard_ = store_.FindProguardMapping(context_.diagnostics);
  } else if (!file.path.starts_with('[') && !file.path.ends_with(".ko")) {
    // The kernel's addresses are run-time ones, and nothing says where it was loaded.
    const auto [entry, is_new] = images_.try_emplace(file.binary);
    if (is_new) entry->second = FindImage(file, report);
    file.image = entry->second.get();
  }
  if (!file.names.empty()) perf::NoteRecordedNames(report);
}

std::unique_ptr<BinaryImage> NameTable::FindImage(const File& file, BinaryReport& report) {
  std::unique_ptr<BinaryImage> image =
      store_.FindBinary({.path = file.path}, report, context_.diagnostics);
  if (!image) return nullptr;
  perf::BuildCheck check;
  for (const Place& place : file.evidence) {
    const std::string_view name = file.NameOf(place);
    if (name == "@plt") continue;
    // A function can have several names.
    const std::optional<Symbol> symbol = image->SymbolAt(place.address);
    if (!symbol) continue;
    check.Count(symbol->name == name || image->SymbolAddress(name) == ElfAddress{symbol->start});
  }
  if (!check.Passes(report, context_.diagnostics)) return nullptr;
  return image;
}

}  // namespace tracemill::simpleperf_report
