#pragma once

#include <vector>

#include "model/streams.h"

namespace tracemill {

// A step that makes slices from slices. All that it emits is passed on before OnSlices returns.
class SliceStage : public SliceSink {
 public:
  explicit SliceStage(SliceSink& next) : next_(next), out_(Deliver{this}) {}
  SliceStage(const SliceStage&) = delete;
  SliceStage& operator=(const SliceStage&) = delete;

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) final {
    info_ = info;
    Take(events);
    out_.Flush();
  }

 protected:
  virtual void Take(std::span<const SliceEvent> events) = 0;
  void Emit(const SliceEvent& event) { out_.Add(event); }

 private:
  struct Deliver {
    SliceStage* stage;
    void operator()(std::span<const SliceEvent> events) const {
      stage->next_.OnSlices(stage->info_, events);
    }
  };

  SliceSink& next_;
  SliceInfo info_;
  Batcher<SliceEvent, Deliver> out_;
};

}  // namespace tracemill
