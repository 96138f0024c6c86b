#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "base/word_hash.h"
#include "model/context.h"
#include "readers/perf/line_maker.h"
#include "symbols/symbol_store.h"

namespace tracemill::simpleperf_report {

// A frame as a report has it.
struct Place {
  uint32_t file = 0;
  int32_t name = -1;  // An index into the file's names.
  ElfAddress address{};

  bool operator==(const Place&) const = default;

  struct Hash {
    size_t operator()(const Place& place) const {
      return HashWords(Raw(place.address),
                       uint64_t{place.file} << 32 | static_cast<uint32_t>(place.name));
    }
  };
};

// Makes the model's frames from a report's lists of names. Binaries that the user gave add lines,
// and the names that the device lacked.
class NameTable {
 public:
  NameTable(Context& context, SymbolStore& store)
      : context_(context), store_(store), line_maker_(context.model) {}

  // Both come before any FrameAt.
  void AddFile(uint32_t id, std::string path, std::vector<std::string> names);
  void AddEvidence(const Place& place);  // A report has no build IDs to check a binary by.

  FrameId FrameAt(const Place& place);

 private:
  struct File {
    std::string path;
    std::vector<std::string> names;  // Mangled, if the report has that form.
    std::vector<Place> evidence;
    MappingId mapping{};  // kNone until it is loaded.
    BinaryId binary{};
    bool is_java = false;
    BinaryImage* image = nullptr;

    std::string_view NameOf(const Place& place) const;
  };

  Frame MakeFrame(const Place& place);
  void Load(File& file);
  std::unique_ptr<BinaryImage> FindImage(const File& file, BinaryReport& report);

  Context& context_;
  SymbolStore& store_;
  perf::LineMaker line_maker_;
  const ProguardMapping* proguard_ = nullptr;
  absl::node_hash_map<uint32_t, File> files_;
  absl::flat_hash_map<BinaryId, std::unique_ptr<BinaryImage>> images_;
  absl::flat_hash_map<Place, FrameId, Place::Hash> frames_;
};

}  // namespace tracemill::simpleperf_report
