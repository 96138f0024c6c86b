// The layouts of entries, compiled so that what is not wanted is passed over in one step.
#pragma once

#include <array>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "symbols/dwarf/forms.h"

namespace tracemill::dwarf {

// The attributes that are wanted.
enum class Field : uint8_t {
  kName,
  kLinkageName,
  kOrigin,  // The entry that this one is an instance or the definition of.
  kDeclaredLine,
  kCallFile,
  kCallLine,
  kLowPc,
  kHighPc,
  kRanges,
  kLineProgram,
  kDirectory,
  kAddressBase,
  kStringBase,
  kRangeBase,
  kUnwanted,
};

class Entry {
 public:
  bool Has(Field field) const { return ((present_ >> Raw(field)) & 1) != 0; }
  Value operator[](Field field) const { return Has(field) ? values_[Raw(field)] : Value(); }

 private:
  friend class Abbreviations;

  uint32_t present_ = 0;
  std::array<Value, Raw(Field::kUnwanted) + 1> values_;
};

struct Abbreviation {
  uint16_t tag = 0;
  bool has_children = false;
  bool has_code = false;
  int32_t fixed_size = 0;  // Of all its values; negative if that differs from entry to entry.
  uint32_t first_attribute = 0;
  uint32_t attribute_count = 0;
};

// One table of .debug_abbrev.
class Abbreviations {
 public:
  // Leaves `in` after the table; invalid if that is damaged.
  Abbreviations(ByteReader& in, Encoding encoding);

  // Reads the code that starts an entry, which Read or Skip must follow. Null at the end of a list
  // of children, and for an unknown code, which invalidates `in`.
  const Abbreviation* Begin(ByteReader& in) const {
    const uint64_t code = in.ReadUleb();
    if (code - 1 < in_order_.size()) [[likely]]
      return &in_order_[static_cast<size_t>(code - 1)];
    return code == 0 ? nullptr : FindOutOfOrder(code, in);
  }

  void Read(ByteReader& in, const Abbreviation& abbreviation, Entry& entry) const;

  void Skip(ByteReader& in, const Abbreviation& abbreviation) const {
    if (abbreviation.fixed_size < 0) return SkipEach(in, abbreviation);
    in.Skip(static_cast<uint32_t>(abbreviation.fixed_size));
  }

 private:
  struct Attribute {
    uint16_t form;
    Field field;
    int8_t fixed_size;  // Negative if it has none.
    uint32_t constant;  // Of DW_FORM_implicit_const.
  };

  Abbreviation Parse(ByteReader& in);
  const Abbreviation* FindOutOfOrder(uint64_t code, ByteReader& in) const;
  void SkipEach(ByteReader& in, const Abbreviation& abbreviation) const;
  std::span<const Attribute> AttributesOf(const Abbreviation& abbreviation) const;

  Encoding encoding_;
  std::vector<Abbreviation> in_order_;  // Compilers number them from 1.
  absl::flat_hash_map<uint64_t, Abbreviation> out_of_order_;
  std::vector<Attribute> attributes_;
};

}  // namespace tracemill::dwarf
