#pragma once

#include <memory>

#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

// Opens each adopted frame at the start of its stretch, so that what follows sees only enters and
// exits. A stretch can adopt until its very end, so such slices wait in scratch storage until the
// input has been read. Slices with no late parents pass straight through.
class LateParents final : public SliceSink {
 public:
  LateParents(Context& context, SliceSink& next);
  ~LateParents() override;

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override;

  // Called until it is done, after each input.
  Work Drain();

 private:
  class Held;

  Context& context_;
  SliceSink& next_;
  std::unique_ptr<Held> held_;
};

}  // namespace tracemill
