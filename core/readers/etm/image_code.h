#pragma once

#include <deque>

#include "absl/container/flat_hash_map.h"
#include "model/model.h"
#include "readers/etm/block_cache.h"
#include "readers/perf/line_maker.h"
#include "symbols/binary_image.h"

namespace tracemill::etm {

// The code and the functions of one binary, and the blocks that the trace has shown in it.
class ImageCode final : CodeSource {
 public:
  struct Setup {
    BinaryId binary{};             // kNone for addresses in no map.
    BinaryImage* image = nullptr;  // Without one, all of the code is opaque.
    bool is_kernel = false;
    bool wants_names = false;  // If not, all of it is one routine.
  };

  ImageCode(Model& model, const Setup& setup);

  BinaryId binary() const { return setup_.binary; }
  BlockCache& cache() { return cache_; }

  FunctionId FunctionAt(ElfAddress address);

  // What the walks so far have counted.
  BinaryCounts Counts();

 private:
  Code CodeAt(ElfAddress address) override;
  bool IsUnlinked(ElfAddress branch) override;
  const Routine& RoutineAt(ElfAddress address) override;
  const Routine& opaque_routine() override { return opaque_; }

  Routine& AddFunction(const Symbol& symbol);
  Routine StandIn(Routine::Kind kind, std::string_view prefix);

  Model& model_;
  Setup setup_;
  perf::LineMaker line_maker_;
  Routine opaque_;
  Routine unnamed_;
  std::deque<Routine> functions_;
  absl::flat_hash_map<uint64_t, Routine*> by_start_;
  absl::flat_hash_map<std::string_view, Routine*> by_name_;
  BlockCache cache_;
};

}  // namespace tracemill::etm
