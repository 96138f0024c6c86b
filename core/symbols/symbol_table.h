#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/range_table.h"

namespace tracemill {

struct Symbol {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string_view name;  // Mangled. Valid while its table is neither changed nor moved.

  bool operator==(const Symbol&) const = default;
};

// Named ranges, in whatever kind of address their source uses. Add them in any order, then Seal.
class SymbolTable {
 public:
  // A size of 0 runs to the next symbol, or to `limit` if that comes first.
  void Add(uint64_t start, uint64_t size, std::string_view name, uint64_t limit = UINT64_MAX);

  // Call it before any look-up, and again after adding more.
  void Seal();

  // Of several that hold the address, the one that starts last; of those, one with a size, and then
  // the one added first.
  std::optional<Symbol> Find(uint64_t address) const;

  // Searches the whole table.
  std::optional<uint64_t> AddressOf(std::string_view name) const;

  // In order of address, aliases included.
  Symbol operator[](size_t index) const;
  size_t size() const { return ranges_.entries().size(); }
  bool empty() const { return size() == 0; }

  bool operator==(const SymbolTable& other) const;

 private:
  struct Name {
    uint32_t offset;
    uint32_t size;
  };
  struct Unsized {
    uint64_t start;
    uint64_t limit;
    Name name;
  };

  Symbol SymbolOf(const RangeTable<Name>::Entry& entry) const;

  RangeTable<Name> ranges_;
  std::vector<Unsized> unsized_;  // Until Seal.
  std::string names_;
};

}  // namespace tracemill
