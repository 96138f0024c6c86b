// The symbols that simpleperf and hiperf store in a recording, for the addresses that it has.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/build_id.h"
#include "base/diagnostics.h"
#include "readers/perf/recording.h"
#include "symbols/symbol_table.h"

namespace tracemill::perf {

struct EmbeddedFile {
  // The first six are simpleperf's numbers.
  enum class Kind : uint8_t {
    kKernel,     // Its symbols are at run-time addresses,
    kModule,     // at addresses within .text,
    kElf,        // at ELF addresses,
    kDex,        // at file offsets,
    kSymbolMap,  // at run-time addresses,
    kUnknown,
    kScript,  // or, for hiperf's other languages, at file offsets.
  };

  std::string path;
  Kind kind = Kind::kUnknown;
  BuildId build_id;  // Only hiperf keeps it here.
  // An address in the file, and where it lies: for ELF its file offset, for a module its distance
  // from the map's start. Old files lack the offset; their maps start at the address.
  ElfAddress min_address{};
  std::optional<uint64_t> offset_of_min_address;
  std::vector<uint64_t> dex_offsets;
  SymbolTable symbols;
};

class EmbeddedFiles {
 public:
  EmbeddedFiles(const Recording& recording, Diagnostics& diagnostics);

  const EmbeddedFile* Find(std::string_view path) const;
  const std::vector<EmbeddedFile>& all() const { return files_; }

 private:
  std::vector<EmbeddedFile> files_;
  absl::flat_hash_map<std::string_view, const EmbeddedFile*> by_path_;
};

}  // namespace tracemill::perf
