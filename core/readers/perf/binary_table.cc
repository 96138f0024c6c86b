#include "readers/perf/binary_table.h"

#include <algorithm>

#include "readers/perf/build_check.h"
#include "readers/perf/java_names.h"

namespace tracemill::perf {
namespace {

using Kind = CodeFile::Kind;
using Role = MappedFile::Role;

constexpr std::string_view kKernelFunctionsPath = "[bpf]";
constexpr std::string_view kAnonymousPath = "[anonymous memory]";

constexpr Problem kKernelNotPlaced{
    "perf.kernel-not-placed", Severity::kWarning,
    "vmlinux was not used, as the recording does not say where the kernel was loaded",
    "Record as root, or with kernel.kptr_restrict set to 0."};

const SymbolTable* SymbolsOf(const EmbeddedFile* file) {
  return file != nullptr ? &file->symbols : nullptr;
}

Kind KindOfUserFile(const Map& map, const EmbeddedFile* embedded) {
  if (map.is_jit || JitCacheName(map.file->path)) return Kind::kJit;
  if (embedded != nullptr && embedded->kind == EmbeddedFile::Kind::kDex) return Kind::kDex;
  if (embedded != nullptr && embedded->kind > EmbeddedFile::Kind::kDex) return Kind::kOther;
  if (embedded == nullptr && IsDexContainer(map.file->path)) return Kind::kDex;
  return map.file->role == Role::kAnonymous ? Kind::kOther : Kind::kElf;
}

// A 64-bit kernel also runs 32-bit programs, all of whose addresses are low.
Machine MachineOf(const Map& map, Machine kernel) {
  const bool is_32_bit = kernel == Machine::kArm || kernel == Machine::kX86;
  return is_32_bit || Raw(map.start) >> 32 != 0 ? kernel : Machine::kOther;
}

BuildCheck CompareStarts(BinaryImage& image, const SymbolTable& recorded) {
  BuildCheck check;
  for (size_t index = 0; index < recorded.size(); ++index) {
    const Symbol symbol = recorded[index];
    const std::optional<Symbol> found = image.SymbolAt(ElfAddress{symbol.start});
    if (found && symbol.name != "@plt") check.Count(found->start == symbol.start);
  }
  return check;
}

std::optional<ElfAddress> ElfAddressOf(const CodeFile& file, const Map& map, uint64_t page_offset,
                                       uint64_t distance) {
  const FileOffset offset{page_offset + distance};
  if (file.image && file.image->has_file_offsets()) return file.image->AddressAt(offset);
  if (const EmbeddedFile* embedded = file.embedded) {
    const std::optional<uint64_t>& anchor = embedded->offset_of_min_address;
    return embedded->min_address + (anchor ? Raw(offset) - *anchor : distance);
  }
  if (!file.image) return std::nullopt;
  return file.image->AddressInMapping(FileOffset{page_offset}, map.limit - map.start, distance);
}

}  // namespace

BinaryTable::BinaryTable(const Recording& recording, const TaskTable& tasks, Context& context,
                         SymbolStore& store)
    : recording_(recording),
      context_(context),
      store_(store),
      embedded_(recording, context.diagnostics),
      kernel_symbols_(SymbolsOf(embedded_.Find(kKernelPath)), tasks, store, context) {}

void BinaryTable::Apply(const Record& record) {
  if (record.type == RecordType::kKernelSymbol) kernel_symbols_.Absorb(record);
}

CodePlace BinaryTable::Locate(const Map& map, RuntimeAddress address) {
  const Placement& placement = PlacementOf(map);
  const CodeFile& file = *placement.file;
  const uint64_t distance = address - map.start;
  CodePlace place{.file = &file, .offset = FileOffset{placement.page_offset + distance}};
  if (file.kind == Kind::kKernel || file.kind == Kind::kModule) {
    if (placement.slide) place.address = ElfAddress{Raw(address) - *placement.slide};
  } else if (map.is_jit) {
    place.address = ElfAddress{Raw(address)};
  } else if (file.kind == Kind::kDex || file.kind == Kind::kOther) {
    place.address = ElfAddress{Raw(place.offset)};
  } else {
    place.address = ElfAddressOf(file, map, placement.page_offset, distance);
  }
  return place;
}

MappingId BinaryTable::MappingOf(const Map& map) {
  const Placement& placement = PlacementOf(map);
  return context_.model.mappings.Intern({.binary = placement.file->binary,
                                         .start = map.start,
                                         .limit = map.limit,
                                         .offset = FileOffset{placement.page_offset}});
}

std::optional<Symbol> BinaryTable::SymbolAt(const Map& map, RuntimeAddress address,
                                            const CodePlace& place) {
  if (map.file->role == Role::kKernelFunction) {
    return Symbol{Raw(map.start), map.limit - map.start, map.file->path};
  }
  const CodeFile& file = *place.file;
  std::optional<Symbol> symbol;
  if (place.address) {
    if (file.image) symbol = file.image->SymbolAt(*place.address);
    for (const SymbolTable* table : {SymbolsOf(file.embedded), file.dex_methods}) {
      if (!symbol && table != nullptr && file.kind != Kind::kKernel) {
        symbol = table->Find(Raw(*place.address));
      }
    }
  }
  if (symbol || (file.kind != Kind::kKernel && file.kind != Kind::kModule)) return symbol;
  symbol = kernel_symbols_.Find(map, address);
  if (BinaryReport& report = context_.model.ReportOf(file.binary); symbol && !report.has_names) {
    report.has_names = true;
    if (report.status == BinaryStatus::kMissing) {
      const bool is_recorded = kernel_symbols_.is_recorded();
      report.status = is_recorded ? BinaryStatus::kInRecording : BinaryStatus::kFoundByName;
      if (!is_recorded) report.found_at = "kallsyms";
    }
  }
  return symbol;
}

const CodeFile& BinaryTable::FileOf(const EmbeddedFile& embedded) {
  const Kind kind = embedded.kind == EmbeddedFile::Kind::kDex ? Kind::kDex : Kind::kOther;
  return Load(embedded.path, {}, kind, Machine::kOther);
}

const BinaryTable::Placement& BinaryTable::PlacementOf(const Map& map) {
  const auto [entry, is_new] = placements_.try_emplace(&map);
  if (is_new) entry->second = Place(map);
  return entry->second;
}

BinaryTable::Placement BinaryTable::Place(const Map& map) {
  const MappedFile& mapped = *map.file;
  const Machine machine = MachineOf(map, recording_.machine());
  if (mapped.role == Role::kKernelFunction) {
    return {.file = &Load(kKernelFunctionsPath, {}, Kind::kOther, machine)};
  }
  if (mapped.role == Role::kKernel) {
    CodeFile& file = Load(kKernelPath, mapped.build_id, Kind::kKernel, machine);
    if (!file.image) return {.file = &file};
    const std::optional<uint64_t> slide = kernel_symbols_.SlideOf(map, *file.image);
    if (!slide) context_.diagnostics.Add(kKernelNotPlaced, {.count = 0});
    return {.file = &file, .slide = slide};
  }
  if (mapped.role == Role::kModule) {
    CodeFile& file = Load(mapped.path, mapped.build_id, Kind::kModule, machine);
    return {.file = &file, .slide = SlideOfModule(map, file)};
  }
  if (mapped.path.ends_with(".apk") || mapped.path.ends_with(".hap")) {
    if (const auto library = store_.FindEmbeddedLibrary(mapped.path, FileOffset{map.page_offset})) {
      return {.file = &Load(library->path, {}, Kind::kElf, machine),
              .page_offset = map.page_offset - Raw(library->start)};
    }
  }
  const Kind kind = KindOfUserFile(map, embedded_.Find(mapped.path));
  return {.file = &Load(mapped.path, mapped.build_id, kind, machine),
          .page_offset = map.page_offset};
}

// .text is usually, but not always, first in a module's memory.
std::optional<uint64_t> BinaryTable::SlideOfModule(const Map& map, const CodeFile& file) {
  if (const EmbeddedFile* embedded = file.embedded) {
    const uint64_t offset = embedded->offset_of_min_address.value_or(0);
    if (offset != 0 || !embedded->symbols.empty()) {
      return Raw(map.start) + offset - Raw(embedded->min_address);
    }
  }
  if (!file.image) return Raw(map.start);
  return kernel_symbols_.SlideOfModule(map, *file.image).value_or(Raw(map.start));
}

CodeFile& BinaryTable::Load(std::string_view path, BuildId build_id, Kind kind, Machine machine) {
  const EmbeddedFile* const embedded = embedded_.Find(path);
  if (build_id.empty()) build_id = recording_.BuildIdOf(path);
  if (build_id.empty() && embedded != nullptr) build_id = embedded->build_id;
  const auto [entry, is_new] = files_.try_emplace(std::pair(std::string(path), build_id));
  CodeFile& file = entry->second;
  if (!is_new) return file;

  Model& model = context_.model;
  const std::string_view shown =
      path.empty() || path == "//anon" ? kAnonymousPath : JitCacheName(path).value_or(path);
  file.kind = kind;
  file.embedded = embedded;
  file.binary = model.binaries.Intern({model.strings.Intern(shown), build_id});
  BinaryReport& report = model.ReportOf(file.binary);
  FindFiles(file,
            {.path = path,
             .build_id = build_id,
             .allow_mismatched_build_id = context_.options.allow_mismatched_build_id,
             .machine = machine},
            report);
  if (path == kKernelFunctionsPath || (embedded != nullptr && !embedded->symbols.empty())) {
    NoteRecordedNames(report);
  }
  return file;
}

void BinaryTable::FindFiles(CodeFile& file, const BinaryQuery& query, BinaryReport& report) {
  Diagnostics& diagnostics = context_.diagnostics;
  if (file.kind == Kind::kJit || file.kind == Kind::kOther) return;
  if (file.kind == Kind::kDex) {
    std::span<const uint64_t> offsets;
    if (file.embedded != nullptr) offsets = file.embedded->dex_offsets;
    file.dex_methods = store_.FindDexMethods(query.path, offsets, report, diagnostics);
    return;
  }
  file.image = store_.FindBinary(query, report, diagnostics);
  if (file.image && file.kind == Kind::kElf && query.build_id.empty() && file.embedded != nullptr &&
      !CompareStarts(*file.image, file.embedded->symbols).Passes(report, diagnostics)) {
    file.image.reset();
  }
}

}  // namespace tracemill::perf
