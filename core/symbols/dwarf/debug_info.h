#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "symbols/dwarf/functions.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/source_line.h"

namespace tracemill::dwarf {

// From addresses to inline chains, by DWARF 2 to 5. A unit, and a function in it, is read when an
// address falls in it.
class DebugInfo {
 public:
  // `supplement`, if not null, is that of the file that .gnu_debugaltlink names.
  DebugInfo(const ElfFile& file, ReadSection read, DebugInfo* supplement);

  // As BinaryImage::LinesAt.
  std::vector<SourceLine> LinesAt(uint64_t address);

  const std::optional<Error>& error() const { return sections_.error(); }

 private:
  struct UnitCode {
    explicit UnitCode(Unit& unit) : lines(unit), functions(FindFunctions(unit)) {}

    LineTable lines;
    RangeTable<uint64_t> functions;
  };
  struct Declaration {
    std::string_view mangled_name;
    std::string_view name;
    uint32_t line = 0;
  };

  const Abbreviations& AbbreviationsOf(const UnitHeader& header);
  Unit* UnitHolding(uint64_t entry);
  Declaration Declare(Unit& unit, uint64_t entry, int depth);
  Declaration DeclareOrigin(const Unit& unit, const Value& reference, int depth);

  Sections sections_;
  DebugInfo* supplement_;
  absl::node_hash_map<std::array<uint64_t, 4>, Abbreviations> abbreviations_;
  std::deque<Unit> units_;  // In the order of the section.
  RangeTable<Unit*> unit_ranges_;
  absl::node_hash_map<const Unit*, UnitCode> code_;
  absl::node_hash_map<uint64_t, InlineTree> trees_;
  absl::flat_hash_map<uint64_t, Declaration> origins_;
};

}  // namespace tracemill::dwarf
