#include "symbols/dwarf/unit.h"

#include <dwarf.h>

#include <algorithm>

namespace tracemill::dwarf {
namespace {

constexpr size_t kMaxHeaderSize = 48;
constexpr size_t kMaxRootSize = size_t{16} << 10;  // It may hold the compiler's command line.

}  // namespace

std::optional<UnitHeader> UnitHeader::Read(Section& info, uint64_t offset) {
  const Bytes bytes = info.Peek(offset, kMaxHeaderSize);
  ByteReader in(bytes);
  UnitHeader header{.offset = offset};
  Encoding& encoding = header.encoding;
  const auto position = [&] { return offset + bytes.size() - in.remaining(); };
  const uint64_t length = ReadLength(in, encoding);
  if (!in.ok() || length > info.size() - position()) return std::nullopt;
  header.end = position() + length;
  encoding.version = in.Read<uint16_t>();
  const uint8_t type = encoding.version >= 5 ? in.Read<uint8_t>() : uint8_t{DW_UT_compile};
  if (encoding.version >= 5) encoding.address_size = in.Read<uint8_t>();
  header.abbreviations = ReadNumber(in, encoding.offset_size);
  if (encoding.version < 5) encoding.address_size = in.Read<uint8_t>();
  if (type != DW_UT_compile && type != DW_UT_partial) in.Skip(8);  // An ID.
  if (type == DW_UT_type || type == DW_UT_split_type) in.Skip(encoding.offset_size);
  header.root = position();
  if (!in.ok() || header.root > header.end || encoding.version < 2 || encoding.version > 5 ||
      (encoding.address_size != 4 && encoding.address_size != 8)) {
    encoding.version = 0;
  }
  return header;
}

void Unit::ReadRoot(std::vector<AddressRange>& ranges) {
  const auto size =
      static_cast<size_t>(std::min<uint64_t>(header_.end - header_.root, kMaxRootSize));
  ByteReader in(sections_->info.Peek(header_.root, size));
  Entry root;
  if (const Abbreviation* layout = abbreviations_->Begin(in))
    abbreviations_->Read(in, *layout, root);
  if (!in.ok()) return sections_->NoteDamage();
  address_base_ = root[Field::kAddressBase].number;
  string_base_ = root[Field::kStringBase].number;
  range_base_ = root[Field::kRangeBase].number;
  base_address_ = Address(root[Field::kLowPc]).value_or(0);
  AddRanges(root, ranges);
}

ByteReader Unit::EntriesFrom(uint64_t offset) {
  if (bytes_.empty()) {
    const uint64_t size = header_.end - header_.root;
    bytes_ = ByteReader(sections_->info.Load(header_.root, size)).Take(size);
  }
  ByteReader in(bytes_);
  in.Skip(offset - header_.root);
  return in;
}

bool Unit::ReadEntry(uint64_t offset, Entry& entry) {
  ByteReader in = EntriesFrom(offset);
  const Abbreviation* layout = abbreviations_->Begin(in);
  if (layout != nullptr) abbreviations_->Read(in, *layout, entry);
  if (layout != nullptr && in.ok()) return true;
  sections_->NoteDamage();
  return false;
}

uint64_t Unit::TableValue(Section& table, uint64_t base, uint64_t index, uint8_t size) const {
  ByteReader in(table.Load(base + (index * size), size));
  const uint64_t value = ReadNumber(in, size);
  if (in.ok()) return value;
  sections_->NoteDamage();
  return UINT64_MAX;
}

std::string_view Unit::Text(const Value& value) const {
  switch (value.form) {
    case DW_FORM_strp:
      return sections_->strings.TextAt(value.number);
    case DW_FORM_line_strp:
      return sections_->line_strings.TextAt(value.number);
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
      return sections_->strings.TextAt(TableValue(sections_->string_offsets, string_base_,
                                                  value.number, header_.encoding.offset_size));
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      return sections_->supplement != nullptr ? sections_->supplement->strings.TextAt(value.number)
                                              : "";
    default:
      return value.text.substr(0, kMaxElfNameSize);
  }
}

uint64_t Unit::IndexedAddress(uint64_t index) const {
  return TableValue(sections_->addresses, address_base_, index, header_.encoding.address_size);
}

std::optional<uint64_t> Unit::Address(const Value& value) const {
  switch (value.form) {
    case DW_FORM_addr:
      return value.number;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
      return IndexedAddress(value.number);
    case DW_FORM_LLVM_addrx_offset: {  // The index is in the high half, the offset in the low.
      const uint64_t base = IndexedAddress(value.number >> 32);
      const uint64_t address = base + static_cast<uint32_t>(value.number);
      // The offset must not move code that the linker dropped into code that it kept.
      return base < sections_->lowest_code() || address < base ? base : address;
    }
    default:
      return std::nullopt;
  }
}

void Unit::Add(uint64_t begin, uint64_t end, std::vector<AddressRange>& ranges) const {
  if (begin >= sections_->lowest_code() && begin < end) ranges.push_back({begin, end});
}

void Unit::AddRanges(const Entry& entry, std::vector<AddressRange>& ranges) const {
  if (!entry.Has(Field::kRanges)) {
    const Value high = entry[Field::kHighPc];
    const std::optional<uint64_t> low = Address(entry[Field::kLowPc]);
    if (low) Add(*low, Address(high).value_or(*low + high.number), ranges);
    return;
  }
  if (!sections_->Spend(1)) return;
  const Encoding encoding = header_.encoding;
  Section& section = encoding.version >= 5 ? sections_->range_lists : sections_->ranges;
  uint64_t offset = entry[Field::kRanges].number;
  if (entry[Field::kRanges].form == DW_FORM_rnglistx) {
    offset = range_base_ + TableValue(section, range_base_, offset, encoding.offset_size);
  }
  // Only its last entry tells where a list ends.
  const size_t known = ranges.size();
  for (uint64_t guess = 512;; guess *= 64) {
    const Bytes list = section.Load(offset, guess);
    ByteReader in(list);
    encoding.version >= 5 ? AddList(in, ranges) : AddPairs(in, ranges);
    sections_->Spend(list.size() - in.remaining());
    if (in.ok()) return;
    ranges.resize(known);
    if (list.size() < guess) return sections_->NoteDamage();
  }
}

// .debug_ranges, up to version 4.
void Unit::AddPairs(ByteReader& in, std::vector<AddressRange>& ranges) const {
  const uint8_t size = header_.encoding.address_size;
  const uint64_t selects_base = size == 8 ? UINT64_MAX : UINT32_MAX;
  for (uint64_t base = base_address_;;) {
    const uint64_t begin = ReadNumber(in, size);
    const uint64_t end = ReadNumber(in, size);
    if (begin == 0 && end == 0) return;
    if (begin == selects_base) {
      base = end;
    } else {
      Add(base + begin, base + end, ranges);
    }
  }
}

// .debug_rnglists.
void Unit::AddList(ByteReader& in, std::vector<AddressRange>& ranges) const {
  const auto direct = [&] { return ReadNumber(in, header_.encoding.address_size); };
  const auto indexed = [&] { return IndexedAddress(in.ReadUleb()); };
  for (uint64_t base = base_address_;;) {
    uint64_t begin = 0;
    uint64_t end = 0;
    switch (in.Read<uint8_t>()) {
      case DW_RLE_end_of_list:
        return;
      case DW_RLE_base_address:
        base = direct();
        break;
      case DW_RLE_base_addressx:
        base = indexed();
        break;
      case DW_RLE_offset_pair:
        begin = base + in.ReadUleb();
        end = base + in.ReadUleb();
        break;
      case DW_RLE_start_end:
        begin = direct();
        end = direct();
        break;
      case DW_RLE_startx_endx:
        begin = indexed();
        end = indexed();
        break;
      case DW_RLE_start_length:
        begin = direct();
        end = begin + in.ReadUleb();
        break;
      case DW_RLE_startx_length:
        begin = indexed();
        end = begin + in.ReadUleb();
        break;
      default:
        in.Invalidate();
    }
    Add(begin, end, ranges);
  }
}

}  // namespace tracemill::dwarf
