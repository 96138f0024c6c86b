#include "symbols/dwarf/line_table.h"

#include <algorithm>

namespace tracemill {

void LineTable::EndSequence(uint64_t end, uint64_t lowest_code) {
  const std::span<const Row> rows = std::span(rows_).subspan(first_open_row_);
  if (!rows.empty() && rows.front().address >= lowest_code && rows.front().address < end &&
      std::ranges::is_sorted(rows, {}, &Row::address)) {
    sequences_.Add(rows.front().address, end,
                   {static_cast<uint32_t>(first_open_row_), static_cast<uint32_t>(rows.size())});
    first_open_row_ = rows_.size();
  }
  rows_.resize(first_open_row_);
}

std::span<const LineTable::Row> LineTable::RowsUpTo(uint64_t address) const {
  const auto* sequence = sequences_.Find(address);
  if (sequence == nullptr) return {};
  const auto rows = std::span(rows_).subspan(sequence->value.first, sequence->value.count);
  return {rows.begin(), std::ranges::upper_bound(rows, address, {}, &Row::address)};
}

}  // namespace tracemill
