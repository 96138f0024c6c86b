#pragma once

#include <optional>
#include <vector>

#include "symbols/dwarf/abbreviations.h"
#include "symbols/dwarf/sections.h"

namespace tracemill::dwarf {

struct AddressRange {
  uint64_t begin;
  uint64_t end;
};

struct UnitHeader {
  uint64_t offset = 0;  // These three are in .debug_info.
  uint64_t root = 0;
  uint64_t end = 0;
  uint64_t abbreviations = 0;
  Encoding encoding;

  // Nothing if not even its end can be told. With version 0 if the rest cannot be read.
  static std::optional<UnitHeader> Read(Section& info, uint64_t offset);
};

// A unit of .debug_info, which gives the values of its entries their meaning.
class Unit {
 public:
  Unit(Sections& sections, const UnitHeader& header, const Abbreviations& abbreviations)
      : sections_(&sections), header_(header), abbreviations_(&abbreviations) {}

  const UnitHeader& header() const { return header_; }
  const Abbreviations& abbreviations() const { return *abbreviations_; }
  Sections& sections() const { return *sections_; }

  // Reads the root entry without keeping the unit in memory, and adds where the unit has code.
  void ReadRoot(std::vector<AddressRange>& ranges);

  // From the entry at `offset` to the end of the unit.
  ByteReader EntriesFrom(uint64_t offset);
  uint64_t OffsetOf(const ByteReader& entries) const { return header_.end - entries.remaining(); }

  // The entry's values; false if there is none at `offset`.
  bool ReadEntry(uint64_t offset, Entry& entry);

  std::string_view Text(const Value& value) const;

  // Adds where the entry has code, leaving out what the linker dropped.
  void AddRanges(const Entry& entry, std::vector<AddressRange>& ranges) const;

 private:
  uint64_t TableValue(Section& table, uint64_t base, uint64_t index, uint8_t size) const;
  uint64_t IndexedAddress(uint64_t index) const;
  std::optional<uint64_t> Address(const Value& value) const;
  void Add(uint64_t begin, uint64_t end, std::vector<AddressRange>& ranges) const;
  void AddPairs(ByteReader& in, std::vector<AddressRange>& ranges) const;
  void AddList(ByteReader& in, std::vector<AddressRange>& ranges) const;

  Sections* sections_;
  UnitHeader header_;
  const Abbreviations* abbreviations_;
  Bytes bytes_;  // Once an entry has been asked for.
  uint64_t base_address_ = 0;
  uint64_t address_base_ = 0;
  uint64_t string_base_ = 0;
  uint64_t range_base_ = 0;
};

}  // namespace tracemill::dwarf
