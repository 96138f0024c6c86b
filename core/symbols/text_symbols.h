// Symbol files that list run-time addresses as text. Lines of any other form are passed over.
#pragma once

#include <string_view>

#include "symbols/symbol_table.h"

namespace tracemill {

// /proc/kallsyms or System.map: "address type name [module]". The table is sealed, and is empty if
// the addresses were hidden. It also has landmarks, which AddressOf finds but which name no
// address: _etext, _edata, and the first function of each module under the module's NameKey.
bool IsKallsyms(std::string_view head);
SymbolTable ParseKallsyms(std::string_view text);

// perf-PID.map: "start size name". Of lines for one address the last holds. The table is sealed.
bool IsPerfMap(std::string_view head);
SymbolTable ParsePerfMap(std::string_view text);

}  // namespace tracemill
