#include "symbols/elf/elf_object.h"

#include <algorithm>

#include "containers/decompressor.h"
#include "symbols/elf/plt.h"

namespace tracemill {
namespace {

constexpr size_t kMaxDamageNotes = 4;
constexpr size_t kMaxMiniDebugInfoSize = size_t{256} << 20;
constexpr uint64_t kCodePieceSize = uint64_t{256} << 10;
constexpr uint64_t kCodePieceOverlap = 16;  // So that no instruction is cut in two.

bool HasCode(const ElfFile& file) {
  return std::ranges::any_of(file.sections(), [](const ElfSection& section) {
    return section.is_code() && section.has_bytes();
  });
}

// eu-strip leaves the segments of a debug file as they were. objcopy empties and moves them.
bool KeepsSegments(const ElfFile& file) {
  return std::ranges::all_of(file.segments(), [](const ElfSegment& segment) {
    return !segment.is_code || segment.file_size == segment.memory_size;
  });
}

Result<ElfFile> OpenMiniDebugInfo(const ElfFile& file, const ElfSection& section) {
  auto content = Decompress(Codec::kXz, TM_TRY(file.Read(section)), kMaxMiniDebugInfoSize);
  if (!content) return Fail(".gnu_debugdata cannot be decompressed", "");
  return ElfFile::Open(std::make_shared<MemorySource>(std::move(*content)));
}

}  // namespace

ElfObject::ElfObject(std::string name, ElfFile file)
    : name_(std::move(name)),
      file_(std::move(file)),
      has_code_(HasCode(file_)),
      has_file_offsets_(has_code_ || KeepsSegments(file_)),
      has_all_names_(file_.Find(SectionType::kSymtab) != nullptr ||
                     file_.FindWithBytes(".gnu_debugdata") != nullptr),
      has_lines_(file_.FindWithBytes(".debug_info") != nullptr &&
                 file_.FindWithBytes(".debug_line") != nullptr) {
  if (file_.is_cut()) damage_.emplace_back("it is cut short");
}

void ElfObject::NoteDamage(const Error& error) {
  if (damage_.size() < kMaxDamageNotes && !std::ranges::contains(damage_, error.message)) {
    damage_.push_back(error.message);
  }
}

bool ElfObject::has_names() const {
  return has_all_names() || file_.Find(SectionType::kDynsym) != nullptr;
}

bool ElfObject::has_unwind_tables() const {
  return std::ranges::any_of(
      std::array{".eh_frame", ".debug_frame", ".ARM.exidx"},
      [&](const char* name) { return file_.FindWithBytes(name) != nullptr; });
}

const ElfFile* ElfObject::MiniDebugInfo() {
  if (!mini_debug_info_) {
    mini_debug_info_.emplace();
    if (const ElfSection* section = file_.FindWithBytes(".gnu_debugdata")) {
      auto inner = OpenMiniDebugInfo(file_, *section);
      if (Check(inner)) mini_debug_info_ = std::make_unique<ElfFile>(std::move(*inner));
    }
  }
  return mini_debug_info_->get();
}

const ElfFunctions& ElfObject::Functions() {
  if (functions_) return *functions_;
  Check(AddElfFunctions(file_, functions_.emplace()));
  if (file_.Find(SectionType::kSymtab) == nullptr && MiniDebugInfo() != nullptr) {
    Check(AddElfFunctions(*MiniDebugInfo(), *functions_));
  }
  functions_->table.Seal();
  return *functions_;
}

std::optional<Symbol> ElfObject::StubAt(ElfAddress address) {
  if (!stubs_) {
    const bool is_in_plt = std::ranges::any_of(file_.sections(), [&](const ElfSection& section) {
      return section.Holds(Raw(address)) && IsPlt(section);
    });
    if (!is_in_plt) return std::nullopt;
    auto stubs = ReadPltStubs(file_);
    stubs_ = Check(stubs) ? std::move(*stubs) : SymbolTable();
  }
  return stubs_->Find(Raw(address));
}

std::optional<ElfAddress> ElfObject::SymbolAddress(std::string_view name) {
  return Functions().table.AddressOf(name).transform(
      [](uint64_t value) { return ElfAddress{value}; });
}

Result<std::vector<std::byte>> ElfObject::ReadLinked(const ElfSection& section) {
  if (!file_.is_relocatable()) return file_.Read(section);
  if (!linker_) linker_ = TM_TRY(ModuleLinker::Create(file_));
  return linker_->ReadLinked(section);
}

Code ElfObject::CodeAt(ElfAddress address) {
  if (!has_code_) return {};
  if (file_.is_relocatable()) return CodeOfModuleAt(address);
  for (const ElfSegment& segment : file_.segments()) {
    const uint64_t distance = address - segment.address;
    if (!segment.is_code || distance >= segment.file_size) continue;
    const uint64_t begin = distance - (distance % kCodePieceSize);
    const ElfAddress start = segment.address + begin;
    const auto [piece, is_new] = code_.try_emplace(start);
    if (is_new) {
      const uint64_t size = std::min(segment.file_size - begin, kCodePieceSize + kCodePieceOverlap);
      piece->second = file_.source()->ReadBytes(segment.offset + begin, static_cast<size_t>(size));
    }
    return address - start < piece->second.size() ? Code{start, piece->second} : Code{};
  }
  return {};
}

Code ElfObject::CodeOfModuleAt(ElfAddress address) {
  for (const ElfSection& section : file_.sections()) {
    if (!section.is_code() || !section.Holds(Raw(address))) continue;
    const ElfAddress start{section.address};
    const auto [piece, is_new] = code_.try_emplace(start);
    if (is_new) {
      if (auto bytes = ReadLinked(section); Check(bytes)) piece->second = std::move(*bytes);
    }
    return address - start < piece->second.size() ? Code{start, piece->second} : Code{};
  }
  return {};
}

std::optional<std::string_view> ElfObject::ExternalBranchAt(ElfAddress address) {
  if (!file_.is_relocatable() || CodeAt(address).bytes.empty()) return std::nullopt;
  return linker_->ExternalBranchAt(Raw(address));
}

BuildId ElfObject::SupplementId() {
  const ElfSection* section = file_.FindWithBytes(".gnu_debugaltlink");
  if (section == nullptr) return {};
  const auto link = file_.Read(*section);
  if (!Check(link)) return {};
  ByteReader in(*link);
  in.ReadCString();  // Its path.
  return BuildId(in.rest());
}

void ElfObject::SetSupplement(std::shared_ptr<ElfObject> supplement) {
  if (supplement_) return;
  debug_info_.reset();
  supplement_ = std::move(supplement);
}

dwarf::DebugInfo& ElfObject::DebugInfo() {
  if (!debug_info_) {
    debug_info_.emplace(
        file_, [this](const ElfSection& section) { return ReadLinked(section); },
        supplement_ ? &supplement_->DebugInfo() : nullptr);
  }
  return *debug_info_;
}

std::vector<SourceLine> ElfObject::LinesAt(ElfAddress address) {
  if (!has_lines_) return {};
  std::vector<SourceLine> lines = DebugInfo().LinesAt(Raw(address));
  if (const std::optional<Error>& error = debug_info_->error()) NoteDamage(*error);
  return lines;
}

std::unique_ptr<CallFrameTable> ElfObject::ReadFrameTable(const ElfFile* file,
                                                          std::string_view name) {
  const ElfSection* section = file != nullptr ? file->FindWithBytes(name) : nullptr;
  const std::optional<CallingConvention> convention = ConventionOf(file_.machine());
  if (section == nullptr || !convention || file_.is_relocatable()) return nullptr;
  auto bytes = file->Read(*section);
  if (!Check(bytes)) return nullptr;
  auto table = std::make_unique<CallFrameTable>(
      CallFrameTable::Section{std::move(*bytes), section->address, name == ".eh_frame"},
      *convention, file_.LowestCode());
  if (table->is_damaged()) NoteDamage(Fail("its unwind tables are damaged", "").error());
  return table;
}

std::optional<UnwindRule> ElfObject::FrameRuleAt(ElfAddress address) {
  for (size_t i = 0; i < frame_tables_.size(); ++i) {
    auto& table = frame_tables_[i];
    if (!table) {
      table =
          ReadFrameTable(i < 2 ? &file_ : MiniDebugInfo(), i == 0 ? ".eh_frame" : ".debug_frame");
    }
    if (!*table) continue;
    if (auto rule = (*table)->RuleAt(Raw(address))) return rule;
  }
  return std::nullopt;
}

ArmTable::Section ElfObject::ReadArmSection(std::string_view name) {
  const ElfSection* section = file_.FindWithBytes(name);
  if (section == nullptr) return {};
  auto bytes = file_.Read(*section);
  if (!Check(bytes)) return {};
  return {std::move(*bytes), static_cast<uint32_t>(section->address)};
}

std::optional<UnwindRule> ElfObject::ArmRuleAt(ElfAddress address) {
  if (file_.machine() != Machine::kArm || file_.is_relocatable()) return std::nullopt;
  if (!arm_table_) arm_table_.emplace(ReadArmSection(".ARM.exidx"), ReadArmSection(".ARM.extab"));
  return arm_table_->RuleAt(Raw(address));
}

}  // namespace tracemill
