#include "symbols/dwarf/debug_info.h"

#include <dwarf.h>

#include <algorithm>

namespace tracemill::dwarf {
namespace {

constexpr size_t kMaxRowsBack = 128;
constexpr int kMaxReferences = 16;

struct FileLine {
  uint32_t file = UINT32_MAX;
  uint32_t line = 0;
};

// The nearest line, at or before the last row, that belongs to `scope`. Another scope's line would
// be that of another function, perhaps in another file.
FileLine NearestLine(std::span<const LineTable::Row> rows, const InlineTree& tree,
                     uint64_t function_start, uint32_t scope) {
  if (rows.empty()) return {};
  const FileLine own{rows.back().file, rows.back().line};
  for (size_t back = 1; own.line == 0 && back <= std::min(rows.size(), kMaxRowsBack); ++back) {
    const LineTable::Row& row = rows[rows.size() - back];
    if (row.address < function_start) break;
    FileLine earlier{row.file, row.line};
    uint32_t at = tree.InnermostAt(row.address);
    for (; at > scope; at = tree[at].parent) earlier = {tree[at].call_file, tree[at].call_line};
    if (at == scope && earlier.line != 0) return earlier;
  }
  return own;
}

}  // namespace

DebugInfo::DebugInfo(const ElfFile& file, ReadSection read, DebugInfo* supplement)
    : sections_(file, std::move(read)), supplement_(supplement) {
  if (supplement != nullptr) sections_.supplement = &supplement->sections_;
  std::vector<AddressRange> ranges;
  for (uint64_t offset = 0; offset < sections_.info.size();) {
    const std::optional<UnitHeader> header = UnitHeader::Read(sections_.info, offset);
    if (!header || header->encoding.version == 0) sections_.NoteDamage();
    if (!header) break;
    offset = header->end;
    if (header->encoding.version == 0) continue;
    Unit& unit = units_.emplace_back(sections_, *header, AbbreviationsOf(*header));
    ranges.clear();
    unit.ReadRoot(ranges);
    for (const auto& [begin, end] : ranges) unit_ranges_.Add(begin, end, &unit);
    // Version 2 has no way to say that a unit's code is in several places.
    if (ranges.empty() && header->encoding.version == 2) {
      const RangeTable<uint64_t> functions = FindFunctions(unit);
      for (const auto& each : functions.entries()) unit_ranges_.Add(each.begin, each.end, &unit);
    }
  }
  unit_ranges_.Seal();
}

const Abbreviations& DebugInfo::AbbreviationsOf(const UnitHeader& header) {
  const Encoding encoding = header.encoding;
  const Bytes bytes =
      sections_.Spend(1) ? sections_.abbreviations.From(header.abbreviations) : Bytes();
  ByteReader in(bytes);
  const std::array<uint64_t, 4> key{header.abbreviations, encoding.version, encoding.address_size,
                                    encoding.offset_size};
  const Abbreviations& table = abbreviations_.try_emplace(key, in, encoding).first->second;
  sections_.Spend(bytes.size() - in.remaining());
  return table;
}

Unit* DebugInfo::UnitHolding(uint64_t entry) {
  const auto unit = std::ranges::upper_bound(units_, entry, {},
                                             [](const Unit& each) { return each.header().end; });
  return unit == units_.end() ? nullptr : &*unit;
}

// What an entry does not say of itself, the entry that it refers to may.
DebugInfo::Declaration DebugInfo::Declare(Unit& unit, uint64_t offset, int depth) {
  Entry entry;
  if (depth == kMaxReferences || !unit.ReadEntry(offset, entry)) return {};
  Declaration result = DeclareOrigin(unit, entry[Field::kOrigin], depth + 1);
  if (entry.Has(Field::kLinkageName)) result.mangled_name = unit.Text(entry[Field::kLinkageName]);
  if (entry.Has(Field::kName)) result.name = unit.Text(entry[Field::kName]);
  if (entry.Has(Field::kDeclaredLine)) {
    result.line = static_cast<uint32_t>(entry[Field::kDeclaredLine].number);
  }
  return result;
}

DebugInfo::Declaration DebugInfo::DeclareOrigin(const Unit& unit, const Value& reference,
                                                int depth) {
  const uint16_t form = reference.form;
  const bool is_local = form >= DW_FORM_ref1 && form <= DW_FORM_ref_udata;
  const bool is_shared =
      form == DW_FORM_GNU_ref_alt || form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8;
  DebugInfo* const owner = is_shared ? supplement_ : this;
  if (owner == nullptr || !(is_local || is_shared || form == DW_FORM_ref_addr)) return {};
  const uint64_t offset = reference.number + (is_local ? unit.header().offset : 0);
  if (const auto known = owner->origins_.find(offset); known != owner->origins_.end()) {
    return known->second;
  }
  Unit* const holder = owner->UnitHolding(offset);
  const Declaration result =
      holder != nullptr ? owner->Declare(*holder, offset, depth) : Declaration();
  return owner->origins_[offset] = result;
}

std::vector<SourceLine> DebugInfo::LinesAt(uint64_t address) {
  const auto* unit_range = unit_ranges_.Find(address);
  if (unit_range == nullptr) return {};
  Unit& unit = *unit_range->value;
  UnitCode& code = code_.try_emplace(&unit, unit).first->second;
  const std::span<const LineTable::Row> rows = code.lines.RowsUpTo(address);
  const auto* function = code.functions.Find(address);
  if (function == nullptr) {  // Assembly has lines alone, and so has split DWARF.
    if (rows.empty()) return {};
    return {{.file = code.lines.PathOf(rows.back().file), .line = rows.back().line}};
  }

  const InlineTree& tree = trees_.try_emplace(function->value, unit, function->value).first->second;
  uint32_t index = tree.InnermostAt(address);
  FileLine place = NearestLine(rows, tree, function->begin, index);
  std::vector<SourceLine> chain;
  for (chain.reserve(8);;) {
    const InlineTree::Scope& scope = tree[index];
    const Declaration declared = Declare(unit, scope.entry, 0);
    chain.push_back({declared.mangled_name.empty() ? declared.name : declared.mangled_name,
                     code.lines.PathOf(place.file), place.line, declared.line});
    if (index == 0) return chain;
    place = {scope.call_file, scope.call_line};
    index = scope.parent;
  }
}

}  // namespace tracemill::dwarf
