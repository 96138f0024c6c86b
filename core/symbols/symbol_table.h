#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracemill {

struct Symbol {
  uint64_t start = 0;
  uint64_t size = 0;
  std::string_view name;  // Mangled. Valid while its table is neither changed nor moved.
};

// Named ranges, in whatever kind of address their source uses. Add them in any order, then Seal.
class SymbolTable {
 public:
  // A size of 0 runs to the next symbol, or to `limit` if that comes first.
  void Add(uint64_t start, uint64_t size, std::string_view name, uint64_t limit = UINT64_MAX);

  // Call it before any look-up, and again after adding more.
  void Seal();

  // Of several that hold the address, the one that starts last; of those, the one added first.
  std::optional<Symbol> Find(uint64_t address) const;

  // Searches the whole table.
  std::optional<uint64_t> AddressOf(std::string_view name) const;

  // In order of address, aliases included.
  Symbol operator[](size_t index) const;
  size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

 private:
  static constexpr uint32_t kNoEntry = UINT32_MAX;

  struct Entry {
    uint64_t start;
    uint64_t end;
    uint32_t name_offset;
    uint32_t name_size;
    uint32_t enclosing;  // The nearest earlier entry that ends later.
    bool is_unsized;
  };

  std::vector<Entry> entries_;
  std::string names_;
};

}  // namespace tracemill
