#include "model/filters/sample_filter.h"

namespace tracemill {

void SampleFilter::OnSamples(std::span<const Sample> samples) {
  kept_.clear();
  for (const Sample& sample : samples) {
    if (selection_.KeepsCpu(sample.cpu) &&
        selection_.Keeps(stacks_.thread(sample.stack), sample.time)) {
      kept_.push_back(sample);
    }
  }
  if (!kept_.empty()) next_.OnSamples(kept_);
}

void SampleRewriter::OnSamples(std::span<const Sample> samples) {
  if (rewriter_.changes_stacks()) {
    kept_.clear();
    for (Sample sample : samples) {
      sample.stack = rewriter_.Rewrite(sample.stack);
      if (sample.stack != StackId::kNone) kept_.push_back(sample);
    }
    samples = kept_;
  }
  if (samples.empty()) return;
  has_samples_ = true;
  next_.OnSamples(samples);
}

}  // namespace tracemill
