#include "symbols/dwarf/abbreviations.h"

#include <dwarf.h>

namespace tracemill::dwarf {
namespace {

// Some take no bytes, so an entry's size does not bound the work on it.
constexpr uint32_t kMaxAttributes = 128;

Field FieldOf(uint64_t attribute) {
  switch (attribute) {
    case DW_AT_name:
      return Field::kName;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
      return Field::kLinkageName;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
      return Field::kOrigin;
    case DW_AT_decl_line:
      return Field::kDeclaredLine;
    case DW_AT_call_file:
      return Field::kCallFile;
    case DW_AT_call_line:
      return Field::kCallLine;
    case DW_AT_low_pc:
      return Field::kLowPc;
    case DW_AT_high_pc:
      return Field::kHighPc;
    case DW_AT_ranges:
      return Field::kRanges;
    case DW_AT_stmt_list:
      return Field::kLineProgram;
    case DW_AT_comp_dir:
      return Field::kDirectory;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
      return Field::kAddressBase;
    case DW_AT_str_offsets_base:
      return Field::kStringBase;
    case DW_AT_rnglists_base:
      return Field::kRangeBase;
    default:
      return Field::kUnwanted;
  }
}

}  // namespace

Abbreviations::Abbreviations(ByteReader& in, Encoding encoding) : encoding_(encoding) {
  while (!in.empty()) {
    const uint64_t code = in.ReadUleb();
    if (code == 0) break;
    const Abbreviation abbreviation = Parse(in);
    if (!in.ok()) break;
    if (code == in_order_.size() + 1) {
      in_order_.push_back(abbreviation);
    } else {
      out_of_order_.emplace(code, abbreviation);
    }
  }
}

Abbreviation Abbreviations::Parse(ByteReader& in) {
  Abbreviation result{.tag = static_cast<uint16_t>(in.ReadUleb()),
                      .has_children = in.Read<uint8_t>() != 0,
                      .first_attribute = static_cast<uint32_t>(attributes_.size())};
  while (true) {
    const uint64_t name = in.ReadUleb();
    const auto form = static_cast<uint16_t>(in.ReadUleb());
    if (name == 0 && form == 0) return result;
    if (++result.attribute_count > kMaxAttributes) in.Invalidate();
    const auto constant = static_cast<uint32_t>(form == DW_FORM_implicit_const ? in.ReadSleb() : 0);
    const std::optional<uint8_t> size = FixedSizeOf(form, encoding_);
    const Field field = FieldOf(name);
    attributes_.push_back({form, field, static_cast<int8_t>(size ? *size : -1), constant});
    result.fixed_size = size && result.fixed_size >= 0 ? result.fixed_size + *size : -1;
    result.has_code = result.has_code || field == Field::kHighPc || field == Field::kRanges;
  }
}

const Abbreviation* Abbreviations::FindOutOfOrder(uint64_t code, ByteReader& in) const {
  const auto found = out_of_order_.find(code);
  if (found != out_of_order_.end()) return &found->second;
  in.Invalidate();
  return nullptr;
}

std::span<const Abbreviations::Attribute> Abbreviations::AttributesOf(
    const Abbreviation& abbreviation) const {
  return std::span(attributes_).subspan(abbreviation.first_attribute, abbreviation.attribute_count);
}

void Abbreviations::Read(ByteReader& in, const Abbreviation& abbreviation, Entry& entry) const {
  entry.present_ = 0;
  for (const Attribute& attribute : AttributesOf(abbreviation)) {
    Value& value = entry.values_[Raw(attribute.field)];
    entry.present_ |= 1U << Raw(attribute.field);
    if (attribute.fixed_size < 0) {
      value = ReadValue(in, attribute.form, encoding_);
    } else {
      const auto size = static_cast<uint8_t>(attribute.fixed_size);
      value = {attribute.form, size == 0 ? attribute.constant : ReadNumber(in, size)};
    }
  }
}

void Abbreviations::SkipEach(ByteReader& in, const Abbreviation& abbreviation) const {
  for (const Attribute& attribute : AttributesOf(abbreviation)) {
    if (attribute.fixed_size < 0) {
      ReadValue(in, attribute.form, encoding_);
    } else {
      in.Skip(static_cast<uint8_t>(attribute.fixed_size));
    }
  }
}

}  // namespace tracemill::dwarf
