#pragma once

#include "absl/container/flat_hash_map.h"
#include "symbols/elf/elf_file.h"
#include "symbols/symbol_table.h"
#include "symbols/unwind/arm_code.h"

namespace tracemill {

struct ElfFunctions {
  SymbolTable table;
  absl::flat_hash_map<uint64_t, InstructionSet> arm_sets;  // By where each starts, on 32-bit ARM.
};

// Adds the symbols that name code, from .symtab or else .dynsym.
Status AddElfFunctions(const ElfFile& file, ElfFunctions& functions);

}  // namespace tracemill
