#include "symbols/dwarf/forms.h"

#include <dwarf.h>

namespace tracemill::dwarf {

uint64_t ReadLength(ByteReader& in, Encoding& encoding) {
  const auto length = in.Read<uint32_t>();
  encoding.offset_size = length == UINT32_MAX ? 8 : 4;
  return length == UINT32_MAX ? in.Read<uint64_t>() : length;
}

std::optional<uint8_t> FixedSizeOf(uint64_t form, Encoding encoding) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const:
      return 0;
    case DW_FORM_data1:
    case DW_FORM_ref1:
    case DW_FORM_flag:
    case DW_FORM_strx1:
    case DW_FORM_addrx1:
      return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2:
      return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3:
      return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4:
      return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8:
      return 8;
    case DW_FORM_data16:
      return 16;
    case DW_FORM_addr:
      return encoding.address_size;
    case DW_FORM_ref_addr:
      return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_sec_offset:
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt:
      return encoding.offset_size;
    default:
      return std::nullopt;
  }
}

Value ReadValue(ByteReader& in, uint64_t form, Encoding encoding) {
  if (form == DW_FORM_indirect) form = in.ReadUleb();
  Value value{.form = static_cast<uint16_t>(form)};
  switch (form) {
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index:
      value.number = in.ReadUleb();
      break;
    case DW_FORM_LLVM_addrx_offset:
      value.number = in.ReadUleb() << 32;
      value.number |= in.Read<uint32_t>();
      break;
    case DW_FORM_sdata:
      value.number = static_cast<uint64_t>(in.ReadSleb());
      break;
    case DW_FORM_string:
      value.text = in.ReadCString();
      break;
    case DW_FORM_block1:
      in.Skip(in.Read<uint8_t>());
      break;
    case DW_FORM_block2:
      in.Skip(in.Read<uint16_t>());
      break;
    case DW_FORM_block4:
      in.Skip(in.Read<uint32_t>());
      break;
    case DW_FORM_block:
    case DW_FORM_exprloc:
      in.Skip(in.ReadUleb());
      break;
    default:
      if (const std::optional<uint8_t> size = FixedSizeOf(form, encoding)) {
        value.number = ReadNumber(in, *size);
      } else {
        in.Invalidate();
      }
  }
  return value;
}

}  // namespace tracemill::dwarf
