#include "symbols/dwarf/functions.h"

#include <dwarf.h>

namespace tracemill::dwarf {

// Functions also lie within types and within other functions, so no entry's children are passed
// over.
RangeTable<uint64_t> FindFunctions(Unit& unit) {
  const Abbreviations& abbreviations = unit.abbreviations();
  RangeTable<uint64_t> functions;
  std::vector<AddressRange> ranges;
  Entry entry;
  ByteReader in = unit.EntriesFrom(unit.header().root);
  while (!in.empty()) {
    const uint64_t offset = unit.OffsetOf(in);
    const Abbreviation* layout = abbreviations.Begin(in);
    if (layout == nullptr) continue;
    if (layout->tag != DW_TAG_subprogram || !layout->has_code) {
      abbreviations.Skip(in, *layout);
      continue;
    }
    abbreviations.Read(in, *layout, entry);
    ranges.clear();
    if (in.ok()) unit.AddRanges(entry, ranges);
    for (const auto& [begin, end] : ranges) functions.Add(begin, end, offset);
  }
  if (!in.ok()) unit.sections().NoteDamage();
  functions.Seal();
  return functions;
}

InlineTree::InlineTree(Unit& unit, uint64_t function) : scopes_{{.entry = function}} {
  constexpr uint32_t kElsewhere = UINT32_MAX;  // In a nested function, or too deep.
  const Abbreviations& abbreviations = unit.abbreviations();
  std::vector<AddressRange> ranges;
  std::vector<uint32_t> owners;  // Of each range.
  std::vector<uint32_t> open;    // The scope of each entry whose children are being read.
  Entry entry;
  ByteReader in = unit.EntriesFrom(function);
  do {
    const uint64_t offset = unit.OffsetOf(in);
    const Abbreviation* layout = abbreviations.Begin(in);
    if (layout == nullptr) {
      if (!open.empty()) open.pop_back();
      continue;
    }
    uint32_t scope = open.empty() ? 0 : open.back();
    if (!open.empty() && layout->tag == DW_TAG_subprogram) scope = kElsewhere;
    if (layout->tag == DW_TAG_inlined_subroutine && open.size() > kMaxInlineDepth) {
      unit.sections().NoteDamage("inlined frames past the limit of 512 were left out");
      scope = kElsewhere;
    }
    if (layout->tag == DW_TAG_inlined_subroutine && scope != kElsewhere) {
      abbreviations.Read(in, *layout, entry);
      scopes_.push_back({offset, scope, static_cast<uint32_t>(entry[Field::kCallFile].number),
                         static_cast<uint32_t>(entry[Field::kCallLine].number)});
      scope = static_cast<uint32_t>(scopes_.size() - 1);
      if (in.ok()) unit.AddRanges(entry, ranges);
      owners.resize(ranges.size(), scope);
    } else {
      abbreviations.Skip(in, *layout);
    }
    if (layout->has_children) open.push_back(scope);
  } while (!open.empty() && !in.empty());
  if (!in.ok()) unit.sections().NoteDamage();
  // Backwards, so that a call comes before the one that it lies in.
  for (size_t i = ranges.size(); i-- > 0;) ranges_.Add(ranges[i].begin, ranges[i].end, owners[i]);
  ranges_.Seal();
}

uint32_t InlineTree::InnermostAt(uint64_t address) const {
  const auto* range = ranges_.Find(address);
  return range != nullptr ? range->value : 0;
}

}  // namespace tracemill::dwarf
