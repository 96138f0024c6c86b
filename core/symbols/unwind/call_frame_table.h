#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/byte_reader.h"
#include "symbols/range_table.h"
#include "symbols/unwind/frame_program.h"

namespace tracemill {

// .eh_frame or .debug_frame: for each function, a program that builds its unwind rules.
class CallFrameTable {
 public:
  struct Section {
    std::vector<std::byte> bytes;
    uint64_t address = 0;
    bool is_eh_frame = false;
  };

  // Functions below `lowest_code` are those that the linker dropped.
  CallFrameTable(Section section, CallingConvention convention, uint64_t lowest_code);

  // The rule points into the table.
  std::optional<UnwindRule> RuleAt(uint64_t address) const;

  bool is_damaged() const { return is_damaged_; }

 private:
  // A common information entry.
  struct Common {
    FramePrologue prologue;
    uint8_t pointer_encoding = 0;
    bool has_augmentation_data = false;
  };
  struct Function {
    uint32_t common;  // These are offsets in the section.
    uint32_t program;
    uint32_t end;
  };
  struct Entry {
    bool is_common = false;
    uint64_t common = 0;
    Bytes body;
  };

  std::optional<Entry> TakeEntry(ByteReader& in) const;
  const std::optional<Common>& CommonAt(uint64_t offset);
  std::optional<Common> ParseCommon(Bytes body) const;
  bool AddFunction(const Entry& entry, uint64_t lowest_code);
  uint64_t ReadPointer(ByteReader& in, uint8_t encoding) const;
  uint32_t OffsetOf(Bytes part) const;

  Section section_;
  CallingConvention convention_;
  absl::flat_hash_map<uint64_t, std::optional<Common>> commons_;
  RangeTable<Function> functions_;
  bool is_damaged_ = false;
};

}  // namespace tracemill
