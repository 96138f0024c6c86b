#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "symbols/range_table.h"

namespace tracemill {

// The source lines of one unit's code. Add its rows in their order, then Seal.
class LineTable {
 public:
  struct Row {
    uint64_t address;
    uint32_t file;
    uint32_t line;  // 0 where the compiler could not tell.
  };

  void Add(const Row& row) { rows_.push_back(row); }

  // Ends a run of rows at `end`. It is dropped if it starts below `lowest_code`.
  void EndSequence(uint64_t end, uint64_t lowest_code);

  void Seal() { sequences_.Seal(); }

  // The row that holds the address, last, after those that lead up to it. Empty if none holds it.
  std::span<const Row> RowsUpTo(uint64_t address) const;

 private:
  struct Sequence {
    uint32_t first;
    uint32_t count;
  };

  std::vector<Row> rows_;
  size_t first_open_row_ = 0;
  RangeTable<Sequence> sequences_;
};

}  // namespace tracemill
