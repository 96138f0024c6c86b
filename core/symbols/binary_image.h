#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_set.h"
#include "base/diagnostics.h"
#include "base/types.h"
#include "symbols/machine.h"
#include "symbols/source_line.h"
#include "symbols/symbol_table.h"
#include "symbols/unwind/rule.h"

namespace tracemill {

class ElfFile;
class ElfObject;
struct CodeSegment;

// Instructions from some address to the end of their segment or section, or less.
struct Code {
  ElfAddress start{};
  Bytes bytes;  // Valid as long as the image. Empty if there is no code at the address.
};

// One recorded binary, as all the given files of its build ID show it together: a stripped file has
// the code and the layout, and its debug twin the names and lines. It belongs to one job, into
// whose diagnostics it reports damage. Each part of a file is read when it is first asked for.
//
// A kernel module has no addresses of its own: its .text is put at 0, and its other code follows.
class BinaryImage {
 public:
  BinaryImage(std::vector<std::shared_ptr<ElfObject>> objects, Diagnostics& diagnostics);

  Machine machine() const;
  bool is_relocatable() const;  // A kernel module: it has no segments.

  bool has_names() const;
  bool has_lines() const;
  bool has_unwind_tables() const;
  bool has_code() const;

  // Whether AddressAt and CodeSegments can answer. A debug file alone may have lost its file
  // offsets: then use what the recording stores, or else AddressInMapping.
  bool has_file_offsets() const;

  // By the loadable segment that holds it. In a module, offsets count from .text, as addresses do.
  std::optional<ElfAddress> AddressAt(FileOffset offset) const;
  std::vector<CodeSegment> CodeSegments() const;

  // The address of the byte at `distance` into an executable mapping of `length` bytes, which maps
  // the file from `mapping_offset`. It is AddressAt where that can answer. For a debug file alone
  // it answers if the mapping can only be the whole of the one executable segment.
  std::optional<ElfAddress> AddressInMapping(FileOffset mapping_offset, uint64_t length,
                                             uint64_t distance) const;

  std::optional<ElfAddress> SectionAddress(std::string_view name) const;
  std::optional<ElfAddress> SymbolAddress(std::string_view name);  // Searches the whole table.

  // Functions, and PLT stubs as "name@plt". On ARM, starts are without the Thumb bit.
  std::optional<Symbol> SymbolAt(ElfAddress address);

  // Innermost first; the last is the real function, which is better named by SymbolAt. Empty
  // without debug info for the address. Not cached: ask once for each address.
  std::vector<SourceLine> LinesAt(ElfAddress address);

  // A stretch of code that holds the address. In an AArch64 module, branches to its own code are
  // relocated.
  Code CodeAt(ElfAddress address);

  // If the instruction is a module's branch to a symbol outside it, that symbol's name. Its bytes
  // then read as a branch to itself, and must not be followed.
  std::optional<std::string_view> ExternalBranchAt(ElfAddress address);

  // How to find the caller's registers; null if no table covers the address. Cached.
  const UnwindRule* UnwindRuleAt(ElfAddress address);

 private:
  const ElfFile& layout() const;
  template <typename Ask>
  auto FirstAnswer(Ask ask);
  void ReportDamage();
  std::optional<UnwindRule> FindRuleAt(ElfAddress address);
  std::optional<UnwindRule> ArmCodeRuleAt(ElfAddress address);
  std::optional<UnwindRule> KnownRuleAt(ElfAddress address);

  std::vector<std::shared_ptr<ElfObject>> objects_;  // Those with code first.
  std::vector<size_t> damage_reported_;              // For each object.
  Diagnostics& diagnostics_;
  absl::flat_hash_map<ElfAddress, const UnwindRule*> rule_at_;
  absl::node_hash_set<UnwindRule> rules_;  // They are few, and so stay in the CPU's cache.
};

}  // namespace tracemill
