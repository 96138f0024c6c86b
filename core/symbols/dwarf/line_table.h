#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "symbols/dwarf/unit.h"
#include "symbols/range_table.h"

namespace tracemill::dwarf {

// The source lines of one unit's code, from its program in .debug_line.
class LineTable {
 public:
  struct Row {
    uint64_t address;
    uint32_t file;
    uint32_t line;  // 0 where the compiler could not tell.
  };

  explicit LineTable(Unit& unit);

  // The row that holds the address, last, after those that lead up to it. Empty if none holds it.
  std::span<const Row> RowsUpTo(uint64_t address) const;

  // Empty if there is no such file.
  std::string_view PathOf(uint32_t file);

 private:
  struct Sequence {
    uint32_t first;
    uint32_t count;
  };
  struct File {
    Value name;
    uint64_t directory = 0;
    std::string path;  // Once it has been asked for.
  };
  struct Header;

  void ReadOldFiles(ByteReader& in);
  bool Run(const Header& header, ByteReader in);
  void EndSequence(size_t first_row, uint64_t end);
  static std::vector<File> ReadFiles(ByteReader& in, Encoding encoding);

  const Unit& unit_;
  Value unit_directory_;
  std::vector<File> directories_;
  std::vector<File> files_;
  std::vector<Row> rows_;
  RangeTable<Sequence> sequences_;
};

}  // namespace tracemill::dwarf
