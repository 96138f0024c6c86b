#include "symbols/store/dex_index.h"

#include <algorithm>

#include "model/model.h"
#include "symbols/dex.h"
#include "symbols/problems.h"
#include "symbols/store/file_names.h"

namespace tracemill {
namespace {

constexpr Problem kOtherLayout{
    "symbols.other-dex", Severity::kWarning,
    "a file of the right name was not used, as its DEX files are not where the recording has them",
    "Give the very build that was recorded."};

}  // namespace

void DexIndex::Add(GivenFile file) { containers_.push_back({.files = {std::move(file)}}); }

void DexIndex::AddArchive(std::vector<GivenFile> stored_members) {
  if (stored_members.empty()) return;
  containers_.push_back({.is_archive = true, .files = std::move(stored_members)});
}

bool DexIndex::Container::MayBe(std::string_view path,
                                std::span<const uint64_t> recorded_offsets) const {
  // Every archive has a classes.dex, so the archive's name must be the same too.
  if (path.contains("!/"))
    return NameKey(name()) == NameKey(path) && SharedFolders(name(), path) > 0;
  if (NameKey(name()) == NameKey(path)) return true;
  // An app is renamed when it is installed. Most start with a DEX file, so one offset proves
  // nothing.
  const auto has_member_at = [&](uint64_t offset) {
    return std::ranges::contains(files, FileOffset{offset}, &GivenFile::stored_at);
  };
  return is_archive && recorded_offsets.size() > 1 &&
         std::ranges::all_of(recorded_offsets, has_member_at);
}

void DexIndex::Load(Container& container, Diagnostics& diagnostics) {
  for (const GivenFile& file : container.files) file.RepeatDamage(diagnostics);
  if (container.methods) return;
  SymbolTable& methods = container.methods.emplace();
  for (GivenFile& file : container.files) {
    const uint64_t base = container.is_archive ? Raw(*file.stored_at) : 0;
    const std::string content = file.ReadAll(scratch_, diagnostics);
    for (const uint64_t start : FindDexFiles(AsBytes(content))) {
      container.dex_offsets.push_back(base + start);
      if (const Status added = AddDexMethods(AsBytes(content), start, base, methods); !added) {
        file.NoteDamage(added.error().message, diagnostics);
        break;
      }
    }
  }
  methods.Seal();
}

const SymbolTable* DexIndex::Find(std::string_view path, std::span<const uint64_t> dex_offsets,
                                  BinaryReport& report, Diagnostics& diagnostics) {
  report = {.weight = report.weight, .stacks_cut = report.stacks_cut};
  std::vector<Container*> fitting;
  const Container* unfit = nullptr;
  for (Container& container : containers_) {
    if (!container.MayBe(path, dex_offsets)) continue;
    Load(container, diagnostics);
    const bool agrees = std::ranges::all_of(dex_offsets, [&](uint64_t offset) {
      return std::ranges::contains(container.dex_offsets, offset);
    });
    if (!agrees) unfit = &container;
    if (agrees && !container.methods->empty()) fitting.push_back(&container);
  }
  if (fitting.empty()) {
    if (unfit != nullptr) diagnostics.Add(kOtherLayout, {.count = 0, .detail = unfit->name()});
    return nullptr;
  }
  KeepNearest(fitting, path, [](Container* each) -> std::string_view { return each->name(); });
  const Container& chosen = *fitting.front();
  for (const Container* other : fitting) {
    if (other == &chosen || other->methods == chosen.methods) continue;
    const std::string both = absl::StrCat(chosen.name(), " and ", other->name());
    diagnostics.Add(kAmbiguousSymbols, {.count = 0, .detail = both});
    return nullptr;
  }
  report.status = BinaryStatus::kFoundByName;
  report.found_at = chosen.name();
  report.has_names = true;
  diagnostics.Add(kMatchedByName, {.count = 0, .detail = report.found_at});
  return &*chosen.methods;
}

}  // namespace tracemill
