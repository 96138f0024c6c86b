#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "symbols/binary_image.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/elf_functions.h"
#include "symbols/elf/module_linker.h"
#include "symbols/symbol_table.h"
#include "symbols/unwind/arm_table.h"
#include "symbols/unwind/call_frame_table.h"

namespace tracemill {

// One ELF file and what has been parsed of it, which later jobs use again. Each part is read when
// it is first asked for. A damaged part is taken as absent, and noted in damage().
class ElfObject {
 public:
  ElfObject(std::string name, ElfFile file);

  const std::string& name() const { return name_; }
  const ElfFile& file() const { return file_; }
  const std::vector<std::string>& damage() const { return damage_; }

  bool has_code() const { return has_code_; }
  bool has_file_offsets() const { return has_file_offsets_; }
  bool has_all_names() const { return has_all_names_; }  // Not only those that it exports.
  bool has_names() const;
  bool has_lines() const { return has_lines_; }
  bool has_unwind_tables() const;

  // dwz moves the debug info that several files share to one more, and leaves its build ID.
  BuildId SupplementId();
  void SetSupplement(std::shared_ptr<ElfObject> supplement);

  const ElfFunctions& Functions();
  std::optional<Symbol> StubAt(ElfAddress address);
  std::optional<ElfAddress> SymbolAddress(std::string_view name);
  Code CodeAt(ElfAddress address);
  std::optional<std::string_view> ExternalBranchAt(ElfAddress address);
  std::vector<SourceLine> LinesAt(ElfAddress address);
  std::optional<UnwindRule> FrameRuleAt(ElfAddress address);  // By .eh_frame or .debug_frame.
  std::optional<UnwindRule> ArmRuleAt(ElfAddress address);

 private:
  // Notes a failure, and says whether there was none.
  template <typename T>
  bool Check(const Result<T>& result) {
    if (!result) NoteDamage(result.error());
    return result.has_value();
  }
  void NoteDamage(const Error& error);

  const ElfFile* MiniDebugInfo();
  dwarf::DebugInfo& DebugInfo();
  Result<std::vector<std::byte>> ReadLinked(const ElfSection& section);
  Code CodeOfModuleAt(ElfAddress address);
  std::unique_ptr<CallFrameTable> ReadFrameTable(const ElfFile* file, std::string_view name);
  ArmTable::Section ReadArmSection(std::string_view name);

  std::string name_;
  ElfFile file_;
  bool has_code_;
  bool has_file_offsets_;
  bool has_all_names_;
  bool has_lines_;
  std::vector<std::string> damage_;

  std::optional<std::unique_ptr<ElfFile>> mini_debug_info_;
  std::optional<ElfFunctions> functions_;
  std::optional<SymbolTable> stubs_;
  std::optional<ModuleLinker> linker_;
  std::shared_ptr<ElfObject> supplement_;
  std::optional<dwarf::DebugInfo> debug_info_;
  // .eh_frame, .debug_frame, and that of .gnu_debugdata.
  std::array<std::optional<std::unique_ptr<CallFrameTable>>, 3> frame_tables_;
  std::optional<ArmTable> arm_table_;
  absl::flat_hash_map<ElfAddress, std::vector<std::byte>> code_;  // By the address of each piece.
};

}  // namespace tracemill
