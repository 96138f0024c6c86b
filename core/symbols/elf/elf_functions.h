#pragma once

#include "symbols/elf/elf_file.h"
#include "symbols/symbol_table.h"

namespace tracemill {

// Adds the symbols that name code, from .symtab or else .dynsym.
Status AddElfFunctions(const ElfFile& file, SymbolTable& table);

}  // namespace tracemill
