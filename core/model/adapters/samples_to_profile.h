#pragma once

#include <optional>
#include <vector>

#include "model/model.h"
#include "model/profile.h"
#include "model/streams.h"

namespace tracemill {

// Adds up samples in two measures for each event: their number, and the sum of their periods.
class SamplesToProfile final : public SampleSink {
 public:
  SamplesToProfile(const Model& model, Profile& profile) : model_(model), profile_(profile) {}

  void OnSamples(std::span<const Sample> samples) override;
  bool needs_names() const override { return false; }

  // The periods of the first event that was sampled, if any was.
  std::optional<size_t> main_measure() const { return main_measure_; }

 private:
  struct Columns {
    size_t count;
    size_t weight;
  };

  Columns AddColumns(const Sample& first);

  const Model& model_;
  Profile& profile_;
  std::vector<std::optional<Columns>> columns_;  // By event.
  std::optional<size_t> main_measure_;
};

}  // namespace tracemill
