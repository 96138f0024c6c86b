#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/context.h"
#include "model/filters/patterns.h"
#include "readers/pprof/pprof_file.h"

namespace tracemill::pprof {

// Turns a file's locations into the model's frames, each when it is first used.
class FrameImporter {
 public:
  // What the file's drop_frames and keep_frames say of a location.
  enum class Fate : uint8_t {
    kKept,
    kLast,     // A function inlined into it was dropped, so its callees go.
    kDropped,  // With its callees.
  };
  struct Imported {
    FrameId frame{};
    Fate fate{};
  };

  FrameImporter(const File& file, Context& context);

  Imported Of(uint64_t location_id) {
    Imported& known = location_id < dense_.size() ? dense_[static_cast<size_t>(location_id)]
                                                  : sparse_[location_id];
    if (known.frame == FrameId::kNone) [[unlikely]]
      known = Import(location_id);
    return known;
  }

  bool drops_any() const { return !dropped_.empty(); }

  // Null is a location's lack of one.
  MappingId MappingOf(const Mapping* mapping);

  // Of locations and functions that were used.
  uint64_t undefined_count() const { return undefined_; }

 private:
  struct ImportedFunction {
    FunctionId id{};  // kNone if it has no name.
    bool is_dropped = false;
  };

  Imported Import(uint64_t location_id);
  ImportedFunction ImportFunction(const Function& function, BinaryId binary);
  Patterns PatternAt(uint64_t index, Diagnostics& diagnostics) const;
  StringId Text(uint64_t index) { return model_.strings.Intern(file_.Text(index)); }

  const File& file_;
  Model& model_;
  Patterns dropped_;
  Patterns kept_;
  std::vector<Imported> dense_;  // By location id.
  absl::flat_hash_map<uint64_t, Imported> sparse_;
  absl::flat_hash_map<const Mapping*, MappingId> mappings_;
  absl::flat_hash_map<std::pair<const Function*, BinaryId>, ImportedFunction> functions_;
  uint64_t undefined_ = 0;
};

}  // namespace tracemill::pprof
