#include "symbols/elf/module_linker.h"

#include <algorithm>

namespace tracemill {
namespace {

// The width of the value that the relocation sets to symbol + addend; 0 for any other kind.
size_t AbsoluteWidth(Machine machine, uint32_t type) {
  switch (machine) {
    case Machine::kX8664:
      return type == 1 ? 8 : type == 10 ? 4 : 0;
    case Machine::kArm64:
      return type == 257 ? 8 : type == 258 ? 4 : 0;
    case Machine::kArm:
      return type == 2 ? 4 : 0;
    case Machine::kX86:
      return type == 1 ? 4 : 0;
    default:
      return 0;
  }
}

void Store(MutableBytes bytes, uint64_t offset, uint64_t value, size_t width) {
  if (offset > bytes.size() || width > bytes.size() - offset) return;
  std::memcpy(&bytes[static_cast<size_t>(offset)], &value, width);
}

}  // namespace

Result<ModuleLinker> ModuleLinker::Create(const ElfFile& file) {
  return ModuleLinker(file, TM_TRY(ElfSymbols::Read(file, file.Find(SectionType::kSymtab))));
}

Result<std::vector<std::byte>> ModuleLinker::ReadLinked(const ElfSection& section) {
  std::vector<std::byte> bytes = TM_TRY(file_->Read(section));
  const auto relocations = std::ranges::find_if(file_->sections(), [&](const ElfSection& other) {
    return HoldsRelocations(other) && file_->SectionAt(other.info) == &section;
  });
  if (relocations != file_->sections().end()) {
    for (const ElfRelocation& relocation : TM_TRY(ReadRelocations(*file_, *relocations))) {
      Apply(relocation, section, bytes);
    }
  }
  return bytes;
}

void ModuleLinker::Apply(const ElfRelocation& relocation, const ElfSection& section,
                         MutableBytes bytes) {
  constexpr uint32_t kJump26 = 282;
  constexpr uint32_t kCall26 = 283;
  constexpr uint32_t kDistanceMask = (1 << 26) - 1;
  const ElfSymbol symbol = symbols_[relocation.symbol];
  const auto stored = ReadField<uint32_t>(bytes, relocation.offset);
  const uint64_t target = symbol.address + relocation.addend.value_or(stored);

  if (const size_t width = AbsoluteWidth(file_->machine(), relocation.type); width != 0) {
    Store(bytes, relocation.offset, target, width);
  } else if (file_->machine() == Machine::kArm64 &&
             (relocation.type == kJump26 || relocation.type == kCall26)) {
    const uint64_t address = section.address + relocation.offset;
    if (symbol.section == nullptr) {
      external_branches_[address] = relocation.symbol;
    } else {
      const uint64_t distance = ((target - address) >> 2) & kDistanceMask;
      Store(bytes, relocation.offset, (stored & ~kDistanceMask) | distance, 4);
    }
  }
}

std::optional<std::string_view> ModuleLinker::ExternalBranchAt(uint64_t address) const {
  const auto found = external_branches_.find(address);
  if (found == external_branches_.end()) return std::nullopt;
  return symbols_[found->second].name;
}

}  // namespace tracemill
