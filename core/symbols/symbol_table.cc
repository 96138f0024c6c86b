#include "symbols/symbol_table.h"

#include <algorithm>

namespace tracemill {

void SymbolTable::Add(uint64_t start, uint64_t size, std::string_view name, uint64_t limit) {
  entries_.push_back({.start = start,
                      .end = size == 0 ? std::max(start, limit)
                                       : start + std::min(size, UINT64_MAX - start),
                      .name_offset = static_cast<uint32_t>(names_.size()),
                      .name_size = static_cast<uint32_t>(name.size()),
                      .enclosing = kNoEntry,
                      .is_unsized = size == 0});
  names_ += name;
}

void SymbolTable::Seal() {
  // Find walks backwards, so among aliases the preferred one goes last: sized, then added first.
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    if (a.start != b.start) return a.start < b.start;
    if (a.is_unsized != b.is_unsized) return a.is_unsized;
    return a.name_offset > b.name_offset;
  });

  uint64_t next_start = UINT64_MAX;
  for (size_t i = entries_.size(); i-- > 0;) {
    Entry& entry = entries_[i];
    if (i + 1 < entries_.size() && entries_[i + 1].start != entry.start) {
      next_start = entries_[i + 1].start;
    }
    if (entry.is_unsized) entry.end = std::min(entry.end, next_start);
  }

  for (uint32_t i = 0; i < entries_.size(); ++i) {
    uint32_t outer = i == 0 ? kNoEntry : i - 1;
    while (outer != kNoEntry && entries_[outer].end <= entries_[i].end) {
      outer = entries_[outer].enclosing;
    }
    entries_[i].enclosing = outer;
  }
}

std::optional<Symbol> SymbolTable::Find(uint64_t address) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  if (after == entries_.begin()) return std::nullopt;
  auto index = static_cast<uint32_t>(after - entries_.begin() - 1);
  while (index != kNoEntry && entries_[index].end <= address) index = entries_[index].enclosing;
  if (index == kNoEntry) return std::nullopt;
  return (*this)[index];
}

std::optional<uint64_t> SymbolTable::AddressOf(std::string_view name) const {
  for (size_t i = 0; i < size(); ++i) {
    if (const Symbol symbol = (*this)[i]; symbol.name == name) return symbol.start;
  }
  return std::nullopt;
}

Symbol SymbolTable::operator[](size_t index) const {
  const Entry& entry = entries_[index];
  return {.start = entry.start,
          .size = entry.end - entry.start,
          .name = std::string_view(names_).substr(entry.name_offset, entry.name_size)};
}

}  // namespace tracemill
