#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/build_id.h"
#include "base/diagnostics.h"
#include "base/scratch.h"
#include "containers/packed_file.h"
#include "symbols/binary_image.h"
#include "symbols/symbol_table.h"

namespace tracemill {

struct BinaryReport;
struct GivenFile;
class ProguardMapping;

// A binary as a recording names it.
struct BinaryQuery {
  // Such as "/system/lib64/libc.so", "/data/app/base.apk!/lib/arm64-v8a/libx.so",
  // "[kernel.kallsyms]_text" (which finds vmlinux), "/lib/modules/x.ko", "[x]" or "[vdso]".
  std::string_view path;
  BuildId build_id;
  bool allow_mismatched_build_id = false;
  Machine machine = Machine::kOther;  // If known, it rules out files of the name for other CPUs.
};

// A library that a process mapped from inside an APK or HAP.
struct EmbeddedLibrary {
  std::string path;    // "ARCHIVE!/MEMBER", for a BinaryQuery.
  FileOffset start{};  // In the archive: subtract it from the mapping's offset.
};

// The symbol files that the user gave. It outlives jobs, and keeps what they had it parse. Files
// can be added between jobs, in any order. What a look-up returns is valid until the next Add.
class SymbolStore {
 public:
  static constexpr size_t kMaxArchiveNesting = 4;

  explicit SymbolStore(Scratch& scratch);
  ~SymbolStore();

  // Recognises the file by its content, and reads only headers. Returns what it is, for people,
  // such as "ELF file"; empty if it is no symbol file and holds none.
  std::string_view Add(const PackedFile& file, Diagnostics& diagnostics);

  // By build ID; by name only if the query has none. Null if nothing fits. It sets all of `report`
  // but the counts, and tells the user of a match by name and of a wrong or ambiguous file. Ask
  // once for each binary of a job, and keep the image no longer than `diagnostics`.
  std::unique_ptr<BinaryImage> FindBinary(const BinaryQuery& query, BinaryReport& report,
                                          Diagnostics& diagnostics);

  // For a mapping of a bare "x.apk" or "x.hap": the ELF member that holds `offset`.
  std::optional<EmbeddedLibrary> FindEmbeddedLibrary(std::string_view archive_path,
                                                     FileOffset offset) const;

  // The methods of a .dex, .vdex, .jar, .apk or "x.apk!/classes.dex", as "package.Class.method", by
  // offset in that file. `dex_offsets` are where the recording says that DEX files start in it, if
  // it does; a file that disagrees is not used. Null if nothing fits; `report` as for FindBinary.
  const SymbolTable* FindDexMethods(std::string_view path, std::span<const uint64_t> dex_offsets,
                                    BinaryReport& report, Diagnostics& diagnostics);

  // Null if there is none, or several that differ. It may be of another boot, or another kernel.
  const SymbolTable* FindKallsyms(Diagnostics& diagnostics);

  // From the file named perf-PID.map; null if there is none.
  const SymbolTable* FindPerfMap(int32_t pid, Diagnostics& diagnostics);

  // All the mappings as one; null if there is none.
  const ProguardMapping* FindProguardMapping(Diagnostics& diagnostics);

  // Every ELF file that was given, in that order.
  std::vector<GivenFile> ElfFiles() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tracemill
