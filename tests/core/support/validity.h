// What every reader and adapter must keep to. Tests put these between the parts that they try.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "model/model.h"
#include "model/profile.h"
#include "model/streams.h"

namespace tracemill {

// Every id is in its table, every string is UTF-8, and the stacks form one tree for each thread.
testing::AssertionResult IsValid(const Model& model);
testing::AssertionResult IsValid(const Model& model, const Profile& profile);

// Keeps the samples that it is given.
struct CheckedSamples final : SampleSink {
  void OnSamples(std::span<const Sample> more) override {
    samples.insert(samples.end(), more.begin(), more.end());
  }

  testing::AssertionResult AreValid(const Model& model) const;

  std::vector<Sample> samples;
};

// Keeps the slices that it is given.
struct CheckedSlices final : SliceSink {
  void OnSlices(const SliceInfo& new_info, std::span<const SliceEvent> more) override {
    info = new_info;
    events.insert(events.end(), more.begin(), more.end());
  }

  // On each track time and effort never fall, and every frame that is opened is closed.
  testing::AssertionResult AreValid(const Model& model) const;

  SliceInfo info;
  std::vector<SliceEvent> events;
};

}  // namespace tracemill
