#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "absl/container/btree_map.h"
#include "base/build_id.h"
#include "base/types.h"

namespace tracemill::perf {

inline constexpr std::string_view kKernelPath = "[kernel.kallsyms]";

// What map records call a file.
struct MappedFile {
  enum class Role : uint8_t {
    kUser,
    kAnonymous,  // Memory with no file, such as "//anon".
    kKernel,     // Its path may end in the name of a reference symbol.
    kModule,
    kKernelFunction,  // Such as a BPF program. Its path is its name.
  };

  std::string path;
  BuildId build_id;  // Only if the record had one.
  Role role{};

  bool operator==(const MappedFile&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const MappedFile& file) {
    return Hash::combine(std::move(hash), file.path, file.build_id);
  }
};

// A range of addresses that shows part of a file. A TaskTable keeps one of each, for as long as it
// lasts, so a pointer to a map or to its file can be a key.
struct Map {
  RuntimeAddress start{};
  RuntimeAddress limit{};
  uint64_t page_offset = 0;  // In bytes. For the kernel, the address of its reference symbol, or 0.
  const MappedFile* file = nullptr;
  bool is_executable = true;
  bool is_jit = false;

  bool operator==(const Map&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Map& map) {
    return Hash::combine(std::move(hash), map.start, map.limit, map.page_offset, map.file);
  }
};

// JIT compilers keep their code in anonymous or shared memory. `map` may be null.
inline bool MayHoldGeneratedCode(const Map* map) {
  return map == nullptr || map->file->role == MappedFile::Role::kAnonymous ||
         map->file->path.starts_with("/memfd:");
}

// The maps of a process, or the kernel's modules. A new map hides what it overlaps; the maps
// beneath keep their own bounds, which addresses in them are relative to.
class MapTable {
 public:
  // What is left of a map.
  struct Range {
    RuntimeAddress start{};
    RuntimeAddress limit{};
    const Map* map = nullptr;  // Null where nothing is mapped.
  };

  Range FindRange(RuntimeAddress address) const;
  const Map* Find(RuntimeAddress address) const { return FindRange(address).map; }
  size_t size() const { return ranges_.size(); }

  // The map is not empty, and outlives the table.
  void Add(const Map& map);

 private:
  absl::btree_map<RuntimeAddress, Range> ranges_;  // By limit.
};

}  // namespace tracemill::perf
