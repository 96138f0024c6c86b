#include "symbols/elf/elf_functions.h"

#include <algorithm>

#include "symbols/elf/elf_tables.h"

namespace tracemill {
namespace {

// Names can share their bytes in the file, and each is copied.
constexpr uint64_t kMaxNameSharing = 8;

bool NamesCode(const ElfSymbol& symbol) {
  if (symbol.name.empty() || !symbol.is_defined) return false;
  if (symbol.type == ElfSymbol::Type::kFunction ||
      symbol.type == ElfSymbol::Type::kIndirectFunction) {
    return true;
  }
  // Assembly often gives no type. "$x" and the like only mark the instruction set.
  return symbol.type == ElfSymbol::Type::kNone && symbol.section != nullptr &&
         symbol.section->is_code() && !symbol.name.starts_with('$') &&
         !symbol.name.starts_with(".L");
}

// Among aliases the lowest is shown: the name that callers know, as malloc is beside __libc_malloc.
uint8_t RankOf(const ElfSymbol& symbol) {
  const size_t underscores = std::min<size_t>(symbol.name.find_first_not_of('_'), 3);
  return static_cast<uint8_t>((symbol.type == ElfSymbol::Type::kNone ? 8 : 0) +
                              (symbol.binding == ElfSymbol::Binding::kLocal ? 4 : 0) + underscores);
}

}  // namespace

Status AddElfFunctions(const ElfFile& file, ElfFunctions& functions) {
  const ElfSection* section = file.Find(SectionType::kSymtab);
  if (section == nullptr) section = file.Find(SectionType::kDynsym);
  const ElfSymbols symbols = TM_TRY(ElfSymbols::Read(file, section));

  std::vector<std::pair<uint8_t, uint32_t>> ranked;
  uint64_t room =
      std::min(kMaxElfSectionSize, (kMaxNameSharing * symbols.names_size()) + (1 << 20));
  for (uint32_t i = 0; i < symbols.size(); ++i) {
    const ElfSymbol symbol = symbols[i];
    if (symbol.name.size() > room) return Fail("its symbol table is damaged", "");
    room -= symbol.name.size();
    if (NamesCode(symbol)) ranked.emplace_back(RankOf(symbol), i);
  }
  std::ranges::sort(ranked);

  const bool is_arm = file.machine() == Machine::kArm;
  for (const auto& [rank, index] : ranked) {
    const ElfSymbol symbol = symbols[index];
    const uint64_t limit =
        symbol.section != nullptr ? symbol.section->address + symbol.section->size : 0;
    const uint64_t start = symbol.address & ~uint64_t{is_arm ? 1U : 0U};
    functions.table.Add(start, symbol.size, symbol.name, limit);
    if (is_arm && symbol.type != ElfSymbol::Type::kNone) {
      functions.arm_sets[start] =
          start == symbol.address ? InstructionSet::kArm : InstructionSet::kThumb;
    }
  }
  return Ok();
}

}  // namespace tracemill
