#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "symbols/dwarf/dwarf_reader.h"
#include "symbols/source_line.h"

namespace tracemill {

// From addresses to inline chains. A unit, and a function in it, is read when an address falls in
// it.
class DebugInfo {
 public:
  DebugInfo(const ElfFile& file, DwarfReader::ReadSection read)
      : reader_(file, std::move(read)), unit_ranges_(reader_.FindUnits()) {}

  // As BinaryImage::LinesAt.
  std::vector<SourceLine> LinesAt(uint64_t address);

  const std::optional<Error>& error() const { return reader_.error(); }

 private:
  DwarfReader reader_;
  RangeTable<uint64_t> unit_ranges_;
  absl::node_hash_map<uint64_t, DwarfUnit> units_;
  absl::node_hash_map<uint64_t, DwarfFunction> functions_;
  absl::flat_hash_map<uint64_t, DwarfName> names_;
};

}  // namespace tracemill
