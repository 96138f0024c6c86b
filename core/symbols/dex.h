// Android's bytecode files, standard and compact, alone or within a .vdex.
#pragma once

#include <vector>

#include "base/error.h"
#include "symbols/symbol_table.h"

namespace tracemill {

bool IsDex(Bytes head);
bool IsVdex(Bytes head);

// Where DEX files start in `container`, which may be one itself.
std::vector<uint64_t> FindDexFiles(Bytes container);

// Adds each method's instructions as "package.Class.method", at `base` plus their offset in
// `container`. The DEX file starts at `start` in that.
Status AddDexMethods(Bytes container, uint64_t start, uint64_t base, SymbolTable& table);

}  // namespace tracemill
