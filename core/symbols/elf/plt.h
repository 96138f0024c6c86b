#pragma once

#include "symbols/elf/elf_file.h"
#include "symbols/symbol_table.h"

namespace tracemill {

bool IsPlt(const ElfSection& section);

// The stubs through which a file calls other libraries, as "name@plt". The table is sealed.
Result<SymbolTable> ReadPltStubs(const ElfFile& file);

}  // namespace tracemill
