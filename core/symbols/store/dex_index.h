#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "symbols/store/given_file.h"
#include "symbols/symbol_table.h"

namespace tracemill {

struct BinaryReport;

// The DEX and VDEX files that were given, alone or in archives. They have no build IDs.
class DexIndex {
 public:
  explicit DexIndex(Scratch& scratch) : scratch_(scratch) {}

  void Add(GivenFile file);

  // The members that a process can map from the archive itself, each of which was also added.
  void AddArchive(std::vector<GivenFile> stored_members);

  // As SymbolStore::FindDexMethods.
  const SymbolTable* Find(std::string_view path, std::span<const uint64_t> dex_offsets,
                          BinaryReport& report, Diagnostics& diagnostics);

 private:
  struct Container {
    bool is_archive = false;
    std::vector<GivenFile> files;
    std::optional<SymbolTable> methods;
    std::vector<uint64_t> dex_offsets;  // Known with the methods.

    const std::string& name() const { return is_archive ? files[0].archive : files[0].name(); }
    bool MayBe(std::string_view path, std::span<const uint64_t> recorded_offsets) const;
  };

  void Load(Container& container, Diagnostics& diagnostics);

  Scratch& scratch_;
  std::deque<Container> containers_;
};

}  // namespace tracemill
