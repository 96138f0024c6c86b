#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "symbols/elf/elf_file.h"
#include "symbols/store/given_file.h"
#include "symbols/symbol_store.h"

namespace tracemill {

// The ELF files that were given, by build ID and by name. A file is opened only when it may be
// wanted.
class ElfIndex {
 public:
  explicit ElfIndex(Scratch& scratch) : scratch_(scratch) {}

  void Add(GivenFile file, const ElfIdentity& identity);

  // As those of SymbolStore.
  std::unique_ptr<BinaryImage> Find(const BinaryQuery& query, BinaryReport& report,
                                    Diagnostics& diagnostics);
  std::optional<EmbeddedLibrary> FindEmbedded(std::string_view archive_path,
                                              FileOffset offset) const;
  std::vector<GivenFile> Files() const;

 private:
  struct Entry {
    GivenFile file;
    ElfIdentity identity;
    std::shared_ptr<ElfObject> object;  // Once it has been used.
  };
  using Entries = std::vector<Entry*>;

  std::shared_ptr<ElfObject> Open(Entry& entry, Diagnostics& diagnostics);
  void Identify(Entry& entry, Diagnostics& diagnostics);
  Entries Named(const BinaryQuery& query, Diagnostics& diagnostics);
  Entries WithBuildId(const BuildId& id, bool is_relocatable);
  Entries ChooseByPath(Entries named, std::string_view path, Diagnostics& diagnostics);
  void FindSupplement(ElfObject& object, Diagnostics& diagnostics);
  bool AreOneBuild(Entry& a, Entry& b, Diagnostics& diagnostics);
  std::vector<std::shared_ptr<ElfObject>> OpenUseful(const Entries& entries,
                                                     Diagnostics& diagnostics);

  Scratch& scratch_;
  std::deque<Entry> entries_;
  absl::flat_hash_map<BuildId, Entries> by_build_id_;
  absl::flat_hash_map<std::string, Entries> by_name_;
  Entries unidentified_;  // Their heads do not show a build ID.
  Entries mappable_;      // Stored in an archive.
};

}  // namespace tracemill
