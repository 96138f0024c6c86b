#include "writers/fxt/fxt_writer.h"

#include "model/adapters/depth_limiter.h"
#include "writers/fxt/fxt_encoder.h"
#include "writers/fxt/fxt_events.h"
#include "writers/fxt/fxt_slices.h"

namespace tracemill {
namespace {

class FxtWriter final : public Writer {
 public:
  explicit FxtWriter(const WriterSetup& setup)
      : encoder_(setup.output, setup.context.model),
        slices_(encoder_, setup.context.model),
        limiter_(setup.context, slices_),
        events_(encoder_, setup.context) {}

  Streams streams() override { return {.slices = &limiter_, .events = &events_}; }

  Result<Work> Finish() override {
    if (!encoder_.has_events()) {
      return Empty("there is nothing to put on a timeline",
                   "The input has no samples with stacks, no calls and no trace events.");
    }
    events_.Finish();
    encoder_.Flush();
    return Work::kDone;
  }

 private:
  FxtEncoder encoder_;
  FxtSlices slices_;
  DepthLimiter limiter_;
  FxtEvents events_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateFxtWriter(const WriterSetup& setup) {
  return std::make_unique<FxtWriter>(setup);
}

}  // namespace tracemill
