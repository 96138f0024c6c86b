#pragma once

#include <vector>

#include "model/filters/selection.h"
#include "model/filters/stack_rewriter.h"
#include "model/streams.h"

namespace tracemill {

// Keeps the samples of the chosen CPUs, threads and times.
class SampleFilter final : public SampleSink {
 public:
  SampleFilter(const Model& model, Selection& selection, SampleSink& next)
      : stacks_(model.stacks), selection_(selection), next_(next) {}

  void OnSamples(std::span<const Sample> samples) override;
  bool needs_names() const override { return next_.needs_names(); }

 private:
  const StackTable& stacks_;
  Selection& selection_;
  SampleSink& next_;
  std::vector<Sample> kept_;
};

// Gives each sample its rewritten stack, and drops those that are left with none.
class SampleRewriter final : public SampleSink {
 public:
  SampleRewriter(StackRewriter& rewriter, SampleSink& next) : rewriter_(rewriter), next_(next) {}

  void OnSamples(std::span<const Sample> samples) override;
  bool needs_names() const override { return rewriter_.drops_stacks() || next_.needs_names(); }

  bool has_samples() const { return has_samples_; }

 private:
  StackRewriter& rewriter_;
  SampleSink& next_;
  std::vector<Sample> kept_;
  bool has_samples_ = false;
};

}  // namespace tracemill
