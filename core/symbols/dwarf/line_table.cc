#include "symbols/dwarf/line_table.h"

#include <dwarf.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace tracemill::dwarf {
namespace {

constexpr size_t kMaxLengthSize = 12;
constexpr size_t kUsualBytesPerRow = 4;
constexpr uint64_t kMaxFiles = 1 << 20;

// A binary may have been built on Windows.
std::string Join(std::string_view directory, std::string_view name) {
  const bool is_absolute = name.starts_with('/') || (name.size() > 2 && name[1] == ':');
  if (is_absolute || directory.empty()) return std::string(name);
  return absl::StrCat(directory, directory.ends_with('/') || name.empty() ? "" : "/", name);
}

}  // namespace

struct LineTable::Header {
  Header(ByteReader& in, uint16_t version) : instruction_size(in.Read<uint8_t>()) {
    in.Skip(version >= 4 ? 2 : 1);  // The operations in an instruction, and default_is_stmt.
    line_base = in.Read<int8_t>();
    line_range = in.Read<uint8_t>();
    first_special = in.Read<uint8_t>();
    operand_counts = in.Take(first_special - 1U);
    if (line_range == 0) in.Invalidate();
  }

  uint8_t instruction_size;
  int8_t line_base;
  uint8_t line_range;
  uint8_t first_special;
  Bytes operand_counts;
};

LineTable::LineTable(Unit& unit) : unit_(unit) {
  Entry root;
  if (!unit.ReadEntry(unit.header().root, root) || !root.Has(Field::kLineProgram)) return;
  unit_directory_ = root[Field::kDirectory];
  Sections& sections = unit.sections();
  const uint64_t offset = root[Field::kLineProgram].number;
  Encoding encoding = unit.header().encoding;
  ByteReader start(sections.lines.Load(offset, kMaxLengthSize));
  const uint64_t length = ReadLength(start, encoding);
  const uint64_t body = offset + (encoding.offset_size == 8 ? kMaxLengthSize : 4);
  ByteReader program(ByteReader(sections.lines.Load(body, length)).Take(length));
  if (!sections.Spend(program.remaining())) return;

  encoding.version = program.Read<uint16_t>();
  if (encoding.version >= 5) program.Skip(2);  // The sizes of addresses and segments.
  ByteReader in(program.Take(ReadNumber(program, encoding.offset_size)));
  const Header header(in, encoding.version);
  if (encoding.version >= 5) {
    directories_ = ReadFiles(in, encoding);
    files_ = ReadFiles(in, encoding);
  } else {
    ReadOldFiles(in);
  }
  if (!in.ok() || encoding.version > 5 || !Run(header, program)) sections.NoteDamage();
  sequences_.Seal();
}

// Both lists count from 1. Directory 0 is the unit's own.
void LineTable::ReadOldFiles(ByteReader& in) {
  directories_.resize(1);
  files_.resize(1);
  for (std::string_view name; !(name = in.ReadCString()).empty();) {
    directories_.push_back({.name = {.text = name}});
  }
  for (std::string_view name; !(name = in.ReadCString()).empty();) {
    files_.push_back({.name = {.text = name}, .directory = in.ReadUleb()});
    in.ReadUleb();  // Its time.
    in.ReadUleb();  // Its size.
  }
}

std::vector<LineTable::File> LineTable::ReadFiles(ByteReader& in, Encoding encoding) {
  std::vector<std::pair<uint64_t, uint64_t>> columns(in.Read<uint8_t>());
  for (auto& [content, form] : columns) {
    content = in.ReadUleb();
    form = in.ReadUleb();
    if (FixedSizeOf(form, encoding) == 0) in.Invalidate();
  }
  const uint64_t count = in.ReadUleb();
  if (count > std::min<uint64_t>(in.remaining(), kMaxFiles)) in.Invalidate();
  std::vector<File> files;
  while (files.size() < count && in.ok()) {
    File& file = files.emplace_back();
    for (const auto& [content, form] : columns) {
      const Value value = ReadValue(in, form, encoding);
      if (content == DW_LNCT_path) file.name = value;
      if (content == DW_LNCT_directory_index) file.directory = value.number;
    }
  }
  return files;
}

bool LineTable::Run(const Header& header, ByteReader in) {
  rows_.reserve(in.remaining() / kUsualBytesPerRow);
  constexpr Row kStart{.address = 0, .file = 1, .line = 1};
  Row row = kStart;
  size_t first_row = 0;
  const auto emit = [&] {
    // Of rows for one address the last holds.
    if (rows_.size() > first_row && rows_.back().address == row.address) rows_.pop_back();
    rows_.push_back(row);
  };
  // Most rows come from special opcodes, whose two divisions are made once.
  struct Special {
    uint32_t bytes;
    uint32_t lines;
  };
  std::array<Special, 256> specials{};
  for (uint32_t special = 0; special + header.first_special < specials.size(); ++special) {
    specials[special + header.first_special] = {
        special / header.line_range * header.instruction_size,
        static_cast<uint32_t>(header.line_base) + (special % header.line_range)};
  }
  while (!in.empty()) {
    const auto op = in.Read<uint8_t>();
    if (op >= header.first_special) {
      row.address += specials[op].bytes;
      row.line += specials[op].lines;
      emit();
      continue;
    }
    switch (op) {
      case DW_LNS_copy:
        emit();
        break;
      case DW_LNS_advance_pc:
        row.address += in.ReadUleb() * header.instruction_size;
        break;
      case DW_LNS_advance_line:
        row.line += static_cast<uint32_t>(in.ReadSleb());
        break;
      case DW_LNS_set_file:
        row.file = static_cast<uint32_t>(in.ReadUleb());
        break;
      case DW_LNS_const_add_pc:
        row.address += specials.back().bytes;
        break;
      case DW_LNS_fixed_advance_pc:
        row.address += in.Read<uint16_t>();
        break;
      case 0: {
        ByteReader extended(in.Take(in.ReadUleb()));
        const auto extended_op = extended.Read<uint8_t>();
        if (extended_op == DW_LNE_set_address)
          row.address = ReadNumber(extended, extended.remaining());
        if (extended_op != DW_LNE_end_sequence) break;
        EndSequence(first_row, std::exchange(row, kStart).address);
        first_row = rows_.size();
        break;
      }
      default:
        for (auto left = static_cast<uint8_t>(header.operand_counts[op - 1U]); left > 0; --left)
          in.ReadUleb();
    }
  }
  return in.ok();
}

void LineTable::EndSequence(size_t first_row, uint64_t end) {
  const std::span<const Row> rows = std::span(rows_).subspan(first_row);
  if (rows.empty() || rows.front().address < unit_.sections().lowest_code() ||
      rows.front().address >= end || !std::ranges::is_sorted(rows, {}, &Row::address)) {
    return rows_.resize(first_row);
  }
  sequences_.Add(rows.front().address, end,
                 {static_cast<uint32_t>(first_row), static_cast<uint32_t>(rows.size())});
}

std::span<const LineTable::Row> LineTable::RowsUpTo(uint64_t address) const {
  const auto* sequence = sequences_.Find(address);
  if (sequence == nullptr) return {};
  const auto rows = std::span(rows_).subspan(sequence->value.first, sequence->value.count);
  return {rows.begin(), std::ranges::upper_bound(rows, address, {}, &Row::address)};
}

std::string_view LineTable::PathOf(uint32_t index) {
  if (index >= files_.size()) return {};
  File& file = files_[index];
  if (const std::string_view name = file.path.empty() ? unit_.Text(file.name) : ""; !name.empty()) {
    const bool has_directory = file.directory < directories_.size();
    const std::string_view directory =
        has_directory ? unit_.Text(directories_[static_cast<size_t>(file.directory)].name) : "";
    // From version 5 the unit's own directory is listed, as the first.
    const bool is_own = file.directory == 0 && !directory.empty();
    file.path = Join(is_own ? "" : unit_.Text(unit_directory_), Join(directory, name));
  }
  return file.path;
}

}  // namespace tracemill::dwarf
