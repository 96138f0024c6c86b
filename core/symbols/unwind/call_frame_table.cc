#include "symbols/unwind/call_frame_table.h"

#include <dwarf.h>

namespace tracemill {
namespace {

constexpr uint8_t kFormatBits = 0x0f;
constexpr size_t kMaxAugmentationSize = 16;

}  // namespace

CallFrameTable::CallFrameTable(Section section, CallingConvention convention, uint64_t lowest_code)
    : section_(std::move(section)), convention_(convention) {
  ByteReader in(section_.bytes);
  while (!in.empty()) {
    const std::optional<Entry> entry = TakeEntry(in);
    if (entry && !entry->is_common && !AddFunction(*entry, lowest_code)) is_damaged_ = true;
  }
  is_damaged_ = is_damaged_ || !in.ok();
  functions_.Seal();
}

uint32_t CallFrameTable::OffsetOf(Bytes part) const {
  return static_cast<uint32_t>(part.data() - section_.bytes.data());
}

// Nothing for the empty entry that may end a table.
std::optional<CallFrameTable::Entry> CallFrameTable::TakeEntry(ByteReader& in) const {
  uint64_t length = in.Read<uint32_t>();
  const bool is_long = length == UINT32_MAX;
  if (is_long) length = in.Read<uint64_t>();
  const Bytes whole = in.Take(length);
  ByteReader body(whole);
  const bool has_long_id = is_long && !section_.is_eh_frame;
  const uint64_t id = has_long_id ? body.Read<uint64_t>() : body.Read<uint32_t>();
  if (!body.ok()) return std::nullopt;
  if (section_.is_eh_frame) return Entry{id == 0, OffsetOf(whole) - id, body.rest()};
  return Entry{id == (has_long_id ? UINT64_MAX : UINT32_MAX), id, body.rest()};
}

uint64_t CallFrameTable::ReadPointer(ByteReader& in, uint8_t encoding) const {
  const bool is_relative = (encoding & 0x70) == DW_EH_PE_pcrel && in.ok();
  uint64_t value = is_relative ? section_.address + OffsetOf(in.rest()) : 0;
  const bool is_long = convention_.word_size == 8;
  switch (encoding & kFormatBits) {
    case DW_EH_PE_absptr:
      value += is_long ? in.Read<uint64_t>() : in.Read<uint32_t>();
      break;
    case DW_EH_PE_uleb128:
      value += in.ReadUleb();
      break;
    case DW_EH_PE_sleb128:
      value += static_cast<uint64_t>(in.ReadSleb());
      break;
    case DW_EH_PE_udata2:
      value += in.Read<uint16_t>();
      break;
    case DW_EH_PE_sdata2:
      value += static_cast<uint64_t>(in.Read<int16_t>());
      break;
    case DW_EH_PE_udata4:
      value += in.Read<uint32_t>();
      break;
    case DW_EH_PE_sdata4:
      value += static_cast<uint64_t>(in.Read<int32_t>());
      break;
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
      value += in.Read<uint64_t>();
      break;
    default:
      in.Invalidate();
  }
  return is_long ? value : static_cast<uint32_t>(value);
}

std::optional<CallFrameTable::Common> CallFrameTable::ParseCommon(Bytes body) const {
  ByteReader in(body);
  Common common;
  const auto version = in.Read<uint8_t>();
  const std::string_view augmentation = in.ReadCString();
  if (version >= 4) in.Skip(2);  // The sizes of addresses and segments.
  common.prologue.code_step = in.ReadUleb();
  common.prologue.data_step = static_cast<uint64_t>(in.ReadSleb());
  common.prologue.return_address = version == 1 ? in.Read<uint8_t>() : in.ReadUleb();
  common.has_augmentation_data = augmentation.starts_with('z');
  ByteReader data(common.has_augmentation_data ? in.Take(in.ReadUleb()) : Bytes());
  for (const char letter : augmentation.substr(0, kMaxAugmentationSize)) {
    if (letter == 'L') data.Skip(1);
    if (letter == 'P') ReadPointer(data, data.Read<uint8_t>() & kFormatBits);
    if (letter == 'R') common.pointer_encoding = data.Read<uint8_t>();
    if (letter == 'S') common.prologue.is_signal_frame = true;
  }
  common.prologue.program = in.rest();
  if (!in.ok() || !data.ok()) return std::nullopt;
  return common;
}

const std::optional<CallFrameTable::Common>& CallFrameTable::CommonAt(uint64_t offset) {
  const auto [found, is_new] = commons_.try_emplace(offset);
  if (is_new) {
    ByteReader in(section_.bytes);
    in.Skip(offset);
    const std::optional<Entry> entry = TakeEntry(in);
    if (entry && entry->is_common) found->second = ParseCommon(entry->body);
  }
  return found->second;
}

bool CallFrameTable::AddFunction(const Entry& entry, uint64_t lowest_code) {
  const std::optional<Common>& common = CommonAt(entry.common);
  if (!common) return false;
  ByteReader in(entry.body);
  uint64_t start = ReadPointer(in, common->pointer_encoding);
  if (convention_.has_link_register) start &= ~uint64_t{1};  // The Thumb bit.
  const uint64_t size = ReadPointer(in, common->pointer_encoding & kFormatBits);
  if (common->has_augmentation_data) in.Skip(in.ReadUleb());
  if (!in.ok()) return false;
  if (start >= lowest_code && start < start + size) {
    const uint32_t program = OffsetOf(in.rest());
    functions_.Add(start, start + size,
                   {static_cast<uint32_t>(entry.common), program,
                    program + static_cast<uint32_t>(in.remaining())});
  }
  return true;
}

std::optional<UnwindRule> CallFrameTable::RuleAt(uint64_t address) const {
  const auto* range = functions_.Find(address);
  if (range == nullptr) return std::nullopt;
  const auto [common, program, end] = range->value;
  return RunFrameProgram(commons_.at(common)->prologue,
                         Bytes(section_.bytes).subspan(program, end - program),
                         address - range->begin, convention_);
}

}  // namespace tracemill
