#include "model/adapters/samples_to_profile.h"

#include "absl/strings/str_cat.h"
#include "model/adapters/measures.h"

namespace tracemill {

void SamplesToProfile::OnSamples(std::span<const Sample> samples) {
  columns_.resize(model_.events.size());
  for (const Sample& sample : samples) {
    std::optional<Columns>& columns = columns_[Raw(sample.event)];
    if (!columns) [[unlikely]]
      columns = AddColumns(sample);
    pending_.Append({.stack = sample.stack, .event = sample.event, .weight = sample.weight});
  }
  constexpr uint32_t kLeastPending = 1 << 16;
  if (pending_.size() > std::max(model_.stacks.size() / 2, kLeastPending)) Flush();
}

void SamplesToProfile::Flush() {
  const auto add = [this](size_t column, StackId stack, uint64_t amount) {
    Measure& measure = profile_.measures[column];
    if (measure.self.empty()) measure.self.resize(model_.stacks.size());
    measure.Add(stack, amount);
  };
  for (uint32_t index = 0; index < pending_.size(); ++index) {
    const Pending& sample = pending_[index];
    add(columns_[Raw(sample.event)]->count, sample.stack, 1);
    add(columns_[Raw(sample.event)]->weight, sample.stack, sample.weight);
  }
  pending_ = {};
}

SamplesToProfile::Columns SamplesToProfile::AddColumns(const Sample& first) {
  const Event& event = model_.events[first.event];
  const std::string_view event_name = model_.strings[event.name];
  const std::string name = absl::StrCat(event_name, event.is_counter ? "_counter" : "");
  const Columns columns{.count = profile_.MeasureNamed(name + "_samples", "samples"),
                        .weight = profile_.MeasureNamed(name, first.is_off_cpu && !event.is_counter
                                                                  ? kNanosecondsUnit
                                                                  : UnitOfEvent(event_name))};
  if (!main_measure_ && !event.is_counter) main_measure_ = columns.weight;
  return columns;
}

}  // namespace tracemill
