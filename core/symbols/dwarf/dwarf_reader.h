// Reads the parts of DWARF that place code in its source. Entries are known by their offsets.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "symbols/dwarf/line_table.h"
#include "symbols/elf/elf_file.h"

namespace tracemill {

// How deep entries may nest. What lies deeper is left out.
inline constexpr size_t kMaxDwarfDepth = 1024;

struct DwarfUnit {
  LineTable lines;
  std::vector<std::string> files;
  RangeTable<uint64_t> functions;
};

// A function's code, and the calls that were inlined into it.
struct DwarfFunction {
  struct Scope {
    uint64_t entry;
    uint32_t parent;  // Always an earlier one. The first scope is the function itself.
    uint32_t call_file;
    uint32_t call_line;
  };

  std::vector<Scope> scopes;
  RangeTable<uint32_t> inlined;  // To the innermost scope.
};

struct DwarfName {
  std::string_view name;  // Mangled, if that is recorded. Valid as long as the reader.
  uint32_t line = 0;
};

// Each call gives what it could read, and sets error() if that is not all.
class DwarfReader {
 public:
  using ReadSection = std::function<Result<std::vector<std::byte>>(const ElfSection&)>;

  DwarfReader(const ElfFile& file, ReadSection read);
  ~DwarfReader();

  RangeTable<uint64_t> FindUnits();
  DwarfUnit ReadUnit(uint64_t entry);
  DwarfFunction ReadFunction(uint64_t entry);
  DwarfName ReadName(uint64_t entry);

  const std::optional<Error>& error() const;

 private:
  class Library;
  std::unique_ptr<Library> library_;
};

}  // namespace tracemill
