#include "symbols/store/elf_index.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "model/model.h"
#include "symbols/elf/elf_object.h"
#include "symbols/problems.h"
#include "symbols/store/file_names.h"

namespace tracemill {
namespace {

constexpr Problem kWrongBuild{"symbols.wrong-build-id", Severity::kWarning,
                              "a file of the right name has another build ID, and was not used",
                              "Give the very build that was recorded."};
constexpr Problem kWrongBuildUsed{
    "symbols.mismatch-allowed", Severity::kWarning,
    "a file with another build ID was used, as asked, so what comes from it may be wrong",
    "Give the very build that was recorded."};
constexpr Problem kNoSupplement{"symbols.no-supplement", Severity::kWarning,
                                "some inlined functions are left out, as their names are in a "
                                "shared debug file that was not given",
                                "Give the .dwz folder that came with the debug files too."};

std::string DescribeMismatch(std::string_view name, const BuildId& found, const BuildId& recorded) {
  return absl::StrCat(name, " has ", found.empty() ? "none" : found.Hex(), ", the recording has ",
                      recorded.Hex());
}

// What an object can add to others of its build, a bit for each thing.
unsigned Offers(const ElfObject& object) {
  unsigned bits = 0;
  for (const bool has :
       {true, object.has_code(), object.has_file_offsets(), object.has_names(),
        object.has_all_names(), object.file().Find(SectionType::kSymtab) != nullptr,
        object.has_lines(), object.has_unwind_tables(),
        object.file().FindWithBytes(".debug_frame") != nullptr}) {
    bits = (bits << 1) | (has ? 1 : 0);
  }
  return bits;
}

// Stripping a file, or keeping only its debug info, moves nothing in memory.
bool HaveSameLayout(const ElfFile& a, const ElfFile& b) {
  const auto extent = [](const ElfSegment& segment) {
    return std::pair(segment.address, segment.memory_size);
  };
  const auto text_size = [](const ElfFile& file) {
    const ElfSection* text = file.Find(".text");
    return text != nullptr ? text->size : 0;
  };
  return a.machine() == b.machine() && text_size(a) == text_size(b) &&
         std::ranges::equal(a.segments(), b.segments(), {}, extent, extent);
}

// Whether a loader maps the file's code from this offset.
bool CodeIsMappedFrom(const ElfFile& file, uint64_t offset) {
  for (const ElfSegment& segment : file.segments()) {
    for (const uint64_t page : kPageSizes) {
      if (segment.is_code && Raw(segment.offset) / page * page == offset) return true;
    }
  }
  return false;
}

}  // namespace

void ElfIndex::Add(GivenFile file, const ElfIdentity& identity) {
  Entry* const entry = &entries_.emplace_back(Entry{std::move(file), identity});
  by_name_[NameKey(entry->file.name())].push_back(entry);
  if (entry->file.stored_at) mappable_.push_back(entry);
  if (identity.build_id) {
    by_build_id_[*identity.build_id].push_back(entry);
  } else if (!entry->file.name().ends_with(".o")) {  // A build folder has thousands.
    unidentified_.push_back(entry);
  }
}

std::vector<GivenFile> ElfIndex::Files() const {
  std::vector<GivenFile> files;
  for (const Entry& entry : entries_) files.push_back(entry.file);
  return files;
}

std::shared_ptr<ElfObject> ElfIndex::Open(Entry& entry, Diagnostics& diagnostics) {
  entry.file.RepeatDamage(diagnostics);
  if (entry.object) return entry.object;
  std::shared_ptr<Source> source = entry.file.Open(scratch_, diagnostics);
  if (!source) return nullptr;
  auto file = ElfFile::Open(std::move(source));
  if (file) return std::make_shared<ElfObject>(entry.file.name(), std::move(*file));
  ReportDamagedFile(entry.file.name(), file.error().message, diagnostics);
  return nullptr;
}

void ElfIndex::Identify(Entry& entry, Diagnostics& diagnostics) {
  if (entry.identity.build_id) return;
  const std::shared_ptr<ElfObject> object = Open(entry, diagnostics);
  if (!object) return;
  entry.identity.build_id = object->file().build_id();
  by_build_id_[object->file().build_id()].push_back(&entry);
}

ElfIndex::Entries ElfIndex::Named(const BinaryQuery& query, Diagnostics& diagnostics) {
  const auto found = by_name_.find(NameKey(query.path));
  if (found == by_name_.end()) return {};
  Entries named;
  for (Entry* entry : found->second) {
    Identify(*entry, diagnostics);
    const bool suits = query.machine == Machine::kOther || query.machine == entry->identity.machine;
    if (entry->identity.build_id && suits) named.push_back(entry);
  }
  return named;
}

ElfIndex::Entries ElfIndex::WithBuildId(const BuildId& id, bool is_relocatable) {
  // Unpacking all of a kernel's modules takes long, so that is done only for want of any file.
  const bool is_known = by_build_id_.contains(id);
  Diagnostics of_unrelated_files;
  std::erase_if(unidentified_, [&](Entry* entry) {
    if (entry->identity.is_relocatable != is_relocatable) return false;
    if (is_known && !IsElf(entry->file.packed.source->ReadBytes({}, 4))) return false;
    Identify(*entry, of_unrelated_files);
    return true;
  });
  const auto found = by_build_id_.find(id);
  return found == by_build_id_.end() ? Entries() : found->second;
}

bool ElfIndex::AreOneBuild(Entry& a, Entry& b, Diagnostics& diagnostics) {
  if (a.identity.build_id != b.identity.build_id) return false;
  if (&a == &b || !a.identity.build_id->empty()) return true;
  a.object = Open(a, diagnostics);
  b.object = Open(b, diagnostics);
  return a.object && b.object && HaveSameLayout(a.object->file(), b.object->file());
}

ElfIndex::Entries ElfIndex::ChooseByPath(Entries named, std::string_view path,
                                         Diagnostics& diagnostics) {
  Entries nearest = named;
  KeepNearest(nearest, path, [](Entry* entry) -> std::string_view { return entry->file.name(); });
  Entry& chosen = *nearest.front();
  const auto is_other = [&](Entry* entry) { return !AreOneBuild(chosen, *entry, diagnostics); };
  if (const auto other = std::ranges::find_if(nearest, is_other); other != nearest.end()) {
    const std::string both = absl::StrCat(chosen.file.name(), " and ", (*other)->file.name());
    diagnostics.Add(kAmbiguousSymbols, {.count = 0, .detail = both});
    return {};
  }
  const BuildId id = *chosen.identity.build_id;
  if (!id.empty()) return WithBuildId(id, chosen.identity.is_relocatable);
  std::erase_if(named, is_other);
  return named;
}

// Build folders hold many copies of one file. A damaged copy does not make others needless.
std::vector<std::shared_ptr<ElfObject>> ElfIndex::OpenUseful(const Entries& entries,
                                                             Diagnostics& diagnostics) {
  std::vector<std::shared_ptr<ElfObject>> objects;
  unsigned offered = 0;
  for (Entry* entry : entries) {
    std::shared_ptr<ElfObject> object = Open(*entry, diagnostics);
    if (!object || (Offers(*object) & ~offered) == 0) continue;
    if (object->damage().empty()) offered |= Offers(*object);
    objects.push_back(entry->object = std::move(object));
  }
  return objects;
}

void ElfIndex::FindSupplement(ElfObject& object, Diagnostics& diagnostics) {
  const BuildId id = object.SupplementId();
  // Debian strips the debug info from a program, and leaves the link.
  if (id.empty() || !object.has_lines()) return;
  // Like a module, it has no segments.
  for (auto& supplement : OpenUseful(WithBuildId(id, /*is_relocatable=*/true), diagnostics)) {
    if (supplement->SupplementId().empty()) return object.SetSupplement(std::move(supplement));
  }
  diagnostics.Add(kNoSupplement, {.count = 0, .detail = object.name()});
}

std::unique_ptr<BinaryImage> ElfIndex::Find(const BinaryQuery& query, BinaryReport& report,
                                            Diagnostics& diagnostics) {
  report = {.weight = report.weight, .stacks_cut = report.stacks_cut};
  Entries named = Named(query, diagnostics);
  Entries chosen;
  if (!query.build_id.empty()) {
    chosen = WithBuildId(query.build_id, NameKey(query.path).ends_with(".ko"));
  }
  const bool is_by_name = chosen.empty() && !named.empty();
  if (is_by_name && !query.build_id.empty() && !query.allow_mismatched_build_id) {
    KeepNearest(named, query.path,
                [](Entry* entry) -> std::string_view { return entry->file.name(); });
    report.status = BinaryStatus::kWrongBuildId;
    report.found_at = named.front()->file.name();
    report.found_build_id = *named.front()->identity.build_id;
    const std::string both =
        DescribeMismatch(report.found_at, report.found_build_id, query.build_id);
    diagnostics.Add(kWrongBuild, {.count = 0, .detail = both});
    return nullptr;
  }
  if (is_by_name) chosen = ChooseByPath(std::move(named), query.path, diagnostics);

  std::vector<std::shared_ptr<ElfObject>> objects = OpenUseful(chosen, diagnostics);
  if (objects.empty()) return nullptr;
  for (const auto& object : objects) FindSupplement(*object, diagnostics);
  report.status = is_by_name ? BinaryStatus::kFoundByName : BinaryStatus::kFound;
  report.found_at = absl::StrJoin(
      objects, ", ", [](std::string* out, const auto& object) { *out += object->name(); });
  if (is_by_name && query.build_id.empty()) {
    diagnostics.Add(kMatchedByName, {.count = 0, .detail = report.found_at});
  } else if (is_by_name) {
    report.found_build_id = objects.front()->file().build_id();
    const std::string both =
        DescribeMismatch(report.found_at, report.found_build_id, query.build_id);
    diagnostics.Add(kWrongBuildUsed, {.count = 0, .detail = both});
  }
  auto image = std::make_unique<BinaryImage>(std::move(objects), diagnostics);
  report.has_names = image->has_names();
  report.has_lines = image->has_lines();
  report.has_unwind_tables = image->has_unwind_tables();
  report.has_code = image->has_code();
  return image;
}

// Android installs every app as base.apk, so an archive's name proves nothing. The proof is that a
// member's code starts just where the mapping does.
std::optional<EmbeddedLibrary> ElfIndex::FindEmbedded(std::string_view archive_path,
                                                      FileOffset offset) const {
  std::optional<EmbeddedLibrary> found;
  for (const Entry* entry : mappable_) {
    const GivenFile& given = entry->file;
    const uint64_t distance = offset - *given.stored_at;
    if (distance >= given.packed.source->size()) continue;
    const auto file = ElfFile::Open(given.packed.source);
    if (!file || !CodeIsMappedFrom(*file, distance)) continue;
    EmbeddedLibrary library{absl::StrCat(archive_path, "!/", given.member_name()),
                            *given.stored_at};
    if (found && (found->path != library.path || found->start != library.start))
      return std::nullopt;
    found = std::move(library);
  }
  return found;
}

}  // namespace tracemill
