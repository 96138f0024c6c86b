// From a map and an address to a binary, its symbol files and an address within it.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "model/context.h"
#include "readers/perf/embedded_files.h"
#include "readers/perf/kernel_symbols.h"
#include "readers/perf/recording.h"
#include "readers/perf/task_table.h"
#include "symbols/binary_image.h"
#include "symbols/symbol_store.h"

namespace tracemill::perf {

// All that is known of one file of code. Each pointer may be null.
struct CodeFile {
  enum class Kind : uint8_t { kElf, kKernel, kModule, kDex, kJit, kOther };

  Kind kind = Kind::kElf;
  BinaryId binary{};  // The kernel's path is always kKernelPath.
  std::unique_ptr<BinaryImage> image;
  const EmbeddedFile* embedded = nullptr;
  const SymbolTable* dex_methods = nullptr;
};

struct CodePlace {
  const CodeFile* file = nullptr;  // Never null, and valid as long as the table.
  // What the file's image and symbols call the place; nothing if that cannot be told, as for an ELF
  // file that neither was given nor is described in the recording.
  std::optional<ElfAddress> address;
  FileOffset offset{};  // In the file (a library's own, if it was mapped from an APK).
};

// Looks for a file's symbols when an address first falls in it, and fills in its BinaryReport but
// for the counts.
class BinaryTable {
 public:
  BinaryTable(const Recording& recording, const TaskTable& tasks, Context& context,
              SymbolStore& store);

  // Takes KERNEL_SYMBOL, and ignores the rest.
  void Apply(const Record& record);

  CodePlace Locate(const Map& map, RuntimeAddress address);
  MappingId MappingOf(const Map& map);

  // The function at a place that Locate gave: from the file, the recording, or kallsyms.
  std::optional<Symbol> SymbolAt(const Map& map, RuntimeAddress address, const CodePlace& place);

  // A file that no map need show.
  const CodeFile& FileOf(const EmbeddedFile& embedded);

  const EmbeddedFiles& embedded() const { return embedded_; }

 private:
  struct Placement {
    CodeFile* file = nullptr;
    uint64_t page_offset = 0;       // Within `file`.
    std::optional<uint64_t> slide;  // Of the kernel or a module.
  };

  const Placement& PlacementOf(const Map& map);
  Placement Place(const Map& map);
  std::optional<uint64_t> SlideOfModule(const Map& map, const CodeFile& file);
  CodeFile& Load(std::string_view path, BuildId build_id, CodeFile::Kind kind, Machine machine);
  void FindFiles(CodeFile& file, const BinaryQuery& query, BinaryReport& report);

  const Recording& recording_;
  Context& context_;
  SymbolStore& store_;
  EmbeddedFiles embedded_;
  KernelSymbols kernel_symbols_;
  absl::node_hash_map<std::pair<std::string, BuildId>, CodeFile> files_;
  absl::flat_hash_map<const Map*, Placement> placements_;
};

}  // namespace tracemill::perf
