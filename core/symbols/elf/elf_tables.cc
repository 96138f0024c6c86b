#include "symbols/elf/elf_tables.h"

namespace tracemill {

Result<ElfSymbols> ElfSymbols::Read(const ElfFile& file, const ElfSection* section) {
  ElfSymbols symbols(file);
  const ElfSection* names = section != nullptr ? file.SectionAt(section->link) : nullptr;
  if (names != nullptr) {
    symbols.entries_ = TM_TRY(file.Read(*section));
    symbols.names_ = TM_TRY(file.Read(*names));
  }
  return symbols;
}

ElfSymbol ElfSymbols::operator[](size_t index) const {
  constexpr uint16_t kFirstReservedSection = 0xff00;
  ElfSymbol symbol;
  if (index >= size()) return symbol;
  ByteReader in(Bytes(entries_).subspan(index * entry_size()));
  const std::string_view name = StringAt(names_, in.Read<uint32_t>());
  symbol.name = name.substr(0, name.find('@'));
  const auto read_range = [&] {
    symbol.address = file_->ReadWord(in);
    symbol.size = file_->ReadWord(in);
  };
  if (file_->word_size() == 4) read_range();
  const auto info = in.Read<uint8_t>();
  in.Skip(1);
  const auto section = in.Read<uint16_t>();
  if (file_->word_size() == 8) read_range();

  symbol.type = static_cast<ElfSymbol::Type>(info & 15);
  symbol.binding = static_cast<ElfSymbol::Binding>(info >> 4);
  symbol.is_defined = section != 0;
  if (symbol.is_defined && section < kFirstReservedSection) {
    symbol.section = file_->SectionAt(section);
  }
  if (file_->is_relocatable() && symbol.section != nullptr) {
    symbol.address += symbol.section->address;
  }
  return symbol;
}

bool HoldsRelocations(const ElfSection& section) {
  return section.type == SectionType::kRel || section.type == SectionType::kRela;
}

Result<std::vector<ElfRelocation>> ReadRelocations(const ElfFile& file, const ElfSection& section) {
  const std::vector<std::byte> bytes = TM_TRY(file.Read(section));
  const unsigned type_bits = file.word_size() == 8 ? 32 : 8;
  std::vector<ElfRelocation> relocations;
  for (ByteReader in(bytes); !in.empty();) {
    ElfRelocation relocation{.offset = file.ReadWord(in)};
    const uint64_t info = file.ReadWord(in);
    relocation.type = static_cast<uint32_t>(info & ((uint64_t{1} << type_bits) - 1));
    relocation.symbol = static_cast<uint32_t>(info >> type_bits);
    if (section.type == SectionType::kRela) relocation.addend = file.ReadWord(in);
    if (in.ok()) relocations.push_back(relocation);
  }
  return relocations;
}

}  // namespace tracemill
