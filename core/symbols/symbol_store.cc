#include "symbols/symbol_store.h"

#include <algorithm>
#include <array>

#include "absl/container/node_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "containers/unpack.h"
#include "containers/zip.h"
#include "symbols/dex.h"
#include "symbols/problems.h"
#include "symbols/proguard.h"
#include "symbols/store/dex_index.h"
#include "symbols/store/elf_index.h"
#include "symbols/store/file_names.h"
#include "symbols/text_symbols.h"

namespace tracemill {
namespace {

constexpr Problem kHiddenAddresses{
    "symbols.kallsyms-hidden", Severity::kWarning,
    "kallsyms was not used, as all its addresses are 0",
    "Copy /proc/kallsyms as root, with kernel.kptr_restrict set to 0."};
constexpr Problem kMappingsDisagree{
    "symbols.mappings-disagree", Severity::kWarning,
    "classes keep their short names, as the ProGuard mappings disagree on them",
    "Give only the mapping.txt of the build that was recorded."};

// Apps and Java libraries have thousands of these, and to look into each would take seconds.
bool IsResource(std::string_view member) {
  static constexpr std::array<std::string_view, 9> kExtensions{
      ".class", ".xml", ".png", ".webp", ".jpg", ".flat", ".java", ".kt", ".html"};
  return std::ranges::any_of(kExtensions,
                             [&](std::string_view end) { return member.ends_with(end); });
}

std::optional<int32_t> PidInName(std::string_view path) {
  const std::string key = NameKey(path);
  std::string_view name = key;
  int32_t pid = 0;
  if (!absl::ConsumePrefix(&name, "perf-") ||
      !absl::SimpleAtoi(name.substr(0, name.find(".map")), &pid)) {
    return std::nullopt;
  }
  return pid;
}

constexpr uint64_t kMaxInnerArchives = 10'000;

// Of one given archive and all within it, whose numbers could multiply at each level.
struct ArchiveTally {
  uint64_t archives = 0;
  uint64_t members = 0;

  bool are_within_limits() const {
    return archives <= kMaxInnerArchives + 1 && members <= kMaxZipMembers;
  }
};

// Text files that should all say the same, parsed when they are first wanted.
class TextTables {
 public:
  void Add(GivenFile file) { files_.push_back({.given = std::move(file)}); }

  // Null if they differ. Tables that are empty do not count.
  const SymbolTable* Find(SymbolTable (*parse)(std::string_view), Scratch& scratch,
                          Diagnostics& diagnostics) {
    const File* chosen = nullptr;
    for (File& file : files_) {
      file.given.RepeatDamage(diagnostics);
      if (!file.table) file.table = parse(file.given.ReadAll(scratch, diagnostics));
      if (file.table->empty()) continue;
      if (chosen == nullptr) {
        chosen = &file;
      } else if (file.table != chosen->table) {
        const std::string both = absl::StrCat(chosen->given.name(), " and ", file.given.name());
        diagnostics.Add(kAmbiguousSymbols, {.count = 0, .detail = both});
        return nullptr;
      }
    }
    return chosen != nullptr ? &*chosen->table : nullptr;
  }

  bool are_all_empty() const {
    return !files_.empty() && std::ranges::all_of(files_, [](const File& file) {
      return file.table && file.table->empty();
    });
  }

 private:
  struct File {
    GivenFile given;
    std::optional<SymbolTable> table;
  };

  std::vector<File> files_;
};

}  // namespace

struct SymbolStore::State {
  std::string_view Add(GivenFile file, size_t nesting, Diagnostics& diagnostics);
  std::string_view AddArchive(GivenFile& file, size_t nesting, Diagnostics& diagnostics);
  std::string_view AddText(GivenFile file, std::string_view head);

  static constexpr std::string_view kDexKind = "DEX file";

  Scratch& scratch;
  ElfIndex binaries{scratch};
  DexIndex dex_files{scratch};
  TextTables kallsyms;
  TextTables system_maps;
  absl::node_hash_map<int32_t, TextTables> perf_maps;
  std::vector<GivenFile> mappings;
  size_t mappings_read = 0;
  std::optional<ProguardMapping> mapping;
  size_t mapping_conflicts = 0;
  ArchiveTally seen;
};

std::string_view SymbolStore::State::Add(GivenFile file, size_t nesting, Diagnostics& diagnostics) {
  const auto head = ReadUnpackedHead(file.packed);
  if (!head) return {};
  if (IsZip(*head)) return AddArchive(file, nesting, diagnostics);
  if (IsElf(*head)) {
    if (const auto identity = IdentifyElf(*head)) {
      binaries.Add(std::move(file), *identity);
    } else {
      ReportDamagedFile(file.name(), identity.error().message, diagnostics);
    }
    return "ELF file";
  }
  if (IsDex(*head) || IsVdex(*head)) {
    dex_files.Add(std::move(file));
    return kDexKind;
  }
  return AddText(std::move(file), AsText(*head));
}

std::string_view SymbolStore::State::AddText(GivenFile file, std::string_view head) {
  if (const auto pid = PidInName(file.name()); pid && IsPerfMap(head)) {
    perf_maps[*pid].Add(std::move(file));
    return "perf map";
  }
  if (IsKallsyms(head)) {
    // A kernel's build folder has several lists. That of the running kernel has the modules too.
    const bool is_from_build = NameKey(file.name()).contains("System.map");
    (is_from_build ? system_maps : kallsyms).Add(std::move(file));
    return "kallsyms";
  }
  if (ProguardMapping::Recognize(head)) {
    mappings.push_back(std::move(file));
    return "ProGuard mapping";
  }
  return {};
}

std::string_view SymbolStore::State::AddArchive(GivenFile& file, size_t nesting,
                                                Diagnostics& diagnostics) {
  if (nesting == kMaxArchiveNesting) {
    const std::string why = absl::StrCat("it lies within the limit of ", nesting, " archives");
    ReportDamagedFile(file.name(), why, diagnostics);
    return {};
  }
  if (nesting == 0) seen = {};
  ++seen.archives;
  const std::shared_ptr<Source> source = file.Open(scratch, diagnostics);
  if (!source) return {};
  auto members = ListZip(file.packed, source, diagnostics);
  if (!members) {
    ReportDamagedFile(file.name(), members.error().message, diagnostics);
    return {};
  }
  seen.members += members->size();
  bool holds_symbols = false;
  std::vector<GivenFile> stored_dex_files;
  for (ZipMember& member : *members) {
    if (!seen.are_within_limits()) break;
    if (IsResource(member.file.name)) continue;
    GivenFile inner{.packed = std::move(member.file), .archive = file.name()};
    inner.packed.name = absl::StrCat(file.name(), "!/", inner.packed.name);
    if (!inner.packed.is_raw_deflate) inner.stored_at = member.data_offset;
    const std::string_view kind = Add(inner, nesting + 1, diagnostics);
    holds_symbols = holds_symbols || !kind.empty();
    if (kind == kDexKind && inner.stored_at) stored_dex_files.push_back(std::move(inner));
  }
  if (nesting == 0 && !seen.are_within_limits()) {
    const std::string why = absl::StrCat("it holds more than the limit of ", kMaxInnerArchives,
                                         " archives or ", kMaxZipMembers, " members in all");
    ReportDamagedFile(file.name(), why, diagnostics);
  }
  dex_files.AddArchive(std::move(stored_dex_files));
  return holds_symbols ? "archive of symbol files" : "";
}

SymbolStore::SymbolStore(Scratch& scratch) : state_(new State{.scratch = scratch}) {}

SymbolStore::~SymbolStore() = default;

std::string_view SymbolStore::Add(const PackedFile& file, Diagnostics& diagnostics) {
  return state_->Add({.packed = file}, 0, diagnostics);
}

std::unique_ptr<BinaryImage> SymbolStore::FindBinary(const BinaryQuery& query, BinaryReport& report,
                                                     Diagnostics& diagnostics) {
  return state_->binaries.Find(query, report, diagnostics);
}

std::optional<EmbeddedLibrary> SymbolStore::FindEmbeddedLibrary(std::string_view archive_path,
                                                                FileOffset offset) const {
  return state_->binaries.FindEmbedded(archive_path, offset);
}

const SymbolTable* SymbolStore::FindDexMethods(std::string_view path,
                                               std::span<const uint64_t> dex_offsets,
                                               BinaryReport& report, Diagnostics& diagnostics) {
  return state_->dex_files.Find(path, dex_offsets, report, diagnostics);
}

std::vector<GivenFile> SymbolStore::ElfFiles() const { return state_->binaries.Files(); }

const SymbolTable* SymbolStore::FindKallsyms(Diagnostics& diagnostics) {
  for (TextTables* tables : {&state_->kallsyms, &state_->system_maps}) {
    if (const auto* table = tables->Find(ParseKallsyms, state_->scratch, diagnostics)) return table;
  }
  if (state_->kallsyms.are_all_empty()) diagnostics.Add(kHiddenAddresses, {.count = 0});
  return nullptr;
}

const SymbolTable* SymbolStore::FindPerfMap(int32_t pid, Diagnostics& diagnostics) {
  const auto found = state_->perf_maps.find(pid);
  if (found == state_->perf_maps.end()) return nullptr;
  return found->second.Find(ParsePerfMap, state_->scratch, diagnostics);
}

const ProguardMapping* SymbolStore::FindProguardMapping(Diagnostics& diagnostics) {
  State& state = *state_;
  for (const GivenFile& file : state.mappings) file.RepeatDamage(diagnostics);
  while (state.mappings_read < state.mappings.size()) {
    GivenFile& file = state.mappings[state.mappings_read++];
    if (!state.mapping) state.mapping.emplace();
    state.mapping_conflicts += state.mapping->Add(file.ReadAll(state.scratch, diagnostics));
  }
  if (state.mapping_conflicts > 0)
    diagnostics.Add(kMappingsDisagree, {.count = state.mapping_conflicts});
  return state.mapping ? &*state.mapping : nullptr;
}

}  // namespace tracemill
