#include "symbols/symbol_table.h"

#include <algorithm>
#include <utility>

namespace tracemill {

void SymbolTable::Add(uint64_t start, uint64_t size, std::string_view name, uint64_t limit) {
  const Name stored{static_cast<uint32_t>(names_.size()), static_cast<uint32_t>(name.size())};
  names_ += name;
  if (size == 0) {
    unsized_.push_back({start, std::max(start, limit), stored});
  } else {
    ranges_.Add(start, start + std::min(size, UINT64_MAX - start), stored);
  }
}

void SymbolTable::Seal() {
  if (!unsized_.empty()) {
    std::vector<uint64_t> starts;
    starts.reserve(size() + unsized_.size());
    for (const auto& entry : ranges_.entries()) starts.push_back(entry.begin);
    for (const Unsized& symbol : unsized_) starts.push_back(symbol.start);
    std::ranges::sort(starts);
    for (const auto& [start, limit, name] : std::exchange(unsized_, {})) {
      const auto next = std::ranges::upper_bound(starts, start);
      ranges_.Add(start, next == starts.end() ? limit : std::min(limit, *next), name);
    }
  }
  ranges_.Seal();
}

std::optional<Symbol> SymbolTable::Find(uint64_t address) const {
  const auto* entry = ranges_.Find(address);
  if (entry == nullptr) return std::nullopt;
  return SymbolOf(*entry);
}

std::optional<uint64_t> SymbolTable::AddressOf(std::string_view name) const {
  for (const auto& entry : ranges_.entries()) {
    if (SymbolOf(entry).name == name) return entry.begin;
  }
  return std::nullopt;
}

Symbol SymbolTable::operator[](size_t index) const { return SymbolOf(ranges_.entries()[index]); }

bool SymbolTable::operator==(const SymbolTable& other) const {
  return std::ranges::equal(ranges_.entries(), other.ranges_.entries(),
                            [&](const auto& mine, const auto& theirs) {
                              return SymbolOf(mine) == other.SymbolOf(theirs);
                            });
}

Symbol SymbolTable::SymbolOf(const RangeTable<Name>::Entry& entry) const {
  return {.start = entry.begin,
          .size = entry.end - entry.begin,
          .name = std::string_view(names_).substr(entry.value.offset, entry.value.size)};
}

}  // namespace tracemill
