#include "symbols/dwarf/debug_info.h"

namespace tracemill {
namespace {

constexpr size_t kMaxRowsBack = 128;

struct FileLine {
  uint32_t file = 0;
  uint32_t line = 0;
};

template <typename Map, typename Read>
const auto& Cached(Map& map, uint64_t entry, Read read) {
  const auto found = map.find(entry);
  return (found != map.end() ? found : map.emplace(entry, read(entry)).first)->second;
}

uint32_t ScopeAt(const DwarfFunction& function, uint64_t address) {
  const auto* range = function.inlined.Find(address);
  return range != nullptr ? range->value : 0;
}

// The nearest line at or before the last row that belongs to `scope`. Another scope's line would be
// that of another function, perhaps in another file.
FileLine NearestLine(std::span<const LineTable::Row> rows, const DwarfFunction& function,
                     uint64_t function_start, uint32_t scope) {
  if (!rows.empty() && rows.back().line != 0) return {rows.back().file, rows.back().line};
  for (size_t back = 1; back <= std::min(rows.size(), kMaxRowsBack); ++back) {
    const LineTable::Row& row = rows[rows.size() - back];
    if (row.address < function_start) break;
    FileLine position{row.file, row.line};
    uint32_t at = ScopeAt(function, row.address);
    for (; at > scope; at = function.scopes[at].parent) {
      position = {function.scopes[at].call_file, function.scopes[at].call_line};
    }
    if (at == scope && position.line != 0) return position;
  }
  return {.file = rows.empty() ? UINT32_MAX : rows.back().file};
}

}  // namespace

std::vector<SourceLine> DebugInfo::LinesAt(uint64_t address) {
  const auto* unit_range = unit_ranges_.Find(address);
  if (unit_range == nullptr) return {};
  const DwarfUnit& unit =
      Cached(units_, unit_range->value, [&](uint64_t entry) { return reader_.ReadUnit(entry); });
  const auto file_name = [&](uint32_t file) {
    return file < unit.files.size() ? unit.files[file] : std::string();
  };
  const std::span<const LineTable::Row> rows = unit.lines.RowsUpTo(address);
  const auto* range = unit.functions.Find(address);
  if (range == nullptr) {  // Assembly has lines alone.
    if (rows.empty()) return {};
    return {{.file = file_name(rows.back().file), .line = rows.back().line}};
  }

  const DwarfFunction& function =
      Cached(functions_, range->value, [&](uint64_t entry) { return reader_.ReadFunction(entry); });
  uint32_t index = ScopeAt(function, address);
  FileLine position = NearestLine(rows, function, range->begin, index);
  for (std::vector<SourceLine> chain;;) {
    const DwarfFunction::Scope& scope = function.scopes[index];
    const DwarfName name =
        Cached(names_, scope.entry, [&](uint64_t entry) { return reader_.ReadName(entry); });
    chain.push_back({std::string(name.name), file_name(position.file), position.line, name.line});
    if (index == 0) return chain;
    position = {scope.call_file, scope.call_line};
    index = scope.parent;
  }
}

}  // namespace tracemill
