#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "symbols/elf/elf_tables.h"

namespace tracemill {

// A kernel module is not linked until it is loaded. This does as much of that as reading it takes:
// the absolute values in debug sections, and AArch64's direct branches.
class ModuleLinker {
 public:
  static Result<ModuleLinker> Create(const ElfFile& file);

  Result<std::vector<std::byte>> ReadLinked(const ElfSection& section);

  // In the sections that have been read.
  std::optional<std::string_view> ExternalBranchAt(uint64_t address) const;

 private:
  ModuleLinker(const ElfFile& file, ElfSymbols symbols)
      : file_(&file), symbols_(std::move(symbols)) {}

  void Apply(const ElfRelocation& relocation, const ElfSection& section, MutableBytes bytes);

  const ElfFile* file_;
  ElfSymbols symbols_;
  absl::flat_hash_map<uint64_t, uint32_t> external_branches_;  // To the index of the symbol.
};

}  // namespace tracemill
