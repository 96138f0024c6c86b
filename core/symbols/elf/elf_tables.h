// The entries of an ELF file's symbol and relocation sections.
#pragma once

#include <optional>
#include <vector>

#include "symbols/elf/elf_file.h"

namespace tracemill {

struct ElfSymbol {
  enum class Type : uint8_t { kNone = 0, kFunction = 2, kIndirectFunction = 10 };
  enum class Binding : uint8_t { kLocal = 0, kGlobal = 1, kWeak = 2 };

  std::string_view name;  // Without its version.
  uint64_t address = 0;
  uint64_t size = 0;
  Type type{};
  Binding binding{};
  bool is_defined = false;
  const ElfSection* section = nullptr;  // Null also for an absolute symbol.
};

class ElfSymbols {
 public:
  // `section` is a .symtab or .dynsym of `file`; with none, the table is empty.
  static Result<ElfSymbols> Read(const ElfFile& file, const ElfSection* section);

  size_t size() const { return entries_.size() / entry_size(); }
  size_t names_size() const { return names_.size(); }
  ElfSymbol operator[](size_t index) const;  // An undefined symbol with no name, past the end.

 private:
  explicit ElfSymbols(const ElfFile& file) : file_(&file) {}
  size_t entry_size() const { return file_->word_size() == 8 ? 24 : 16; }

  const ElfFile* file_;
  std::vector<std::byte> entries_;
  std::vector<std::byte> names_;
};

struct ElfRelocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  uint32_t symbol = 0;
  std::optional<uint64_t> addend;  // Nothing where it is in the relocated bytes.
};

bool HoldsRelocations(const ElfSection& section);
Result<std::vector<ElfRelocation>> ReadRelocations(const ElfFile& file, const ElfSection& section);

}  // namespace tracemill
