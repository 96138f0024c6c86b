// The entries of .debug_info that describe code. Entries are known by their offsets.
#pragma once

#include <vector>

#include "symbols/dwarf/unit.h"
#include "symbols/range_table.h"

namespace tracemill::dwarf {

// Calls that are inlined deeper than this are left out.
inline constexpr size_t kMaxInlineDepth = 512;

// The entries of the unit's functions, by their code.
RangeTable<uint64_t> FindFunctions(Unit& unit);

// A function, and the calls that were inlined into it.
class InlineTree {
 public:
  struct Scope {
    uint64_t entry;
    uint32_t parent;  // Always an earlier one. Scope 0 is the function itself.
    uint32_t call_file;
    uint32_t call_line;
  };

  InlineTree(Unit& unit, uint64_t function);

  uint32_t InnermostAt(uint64_t address) const;
  const Scope& operator[](uint32_t index) const { return scopes_[index]; }

 private:
  std::vector<Scope> scopes_;
  RangeTable<uint32_t> ranges_;
};

}  // namespace tracemill::dwarf
