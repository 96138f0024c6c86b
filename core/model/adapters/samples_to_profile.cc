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
    const RowId row = profile_.RowOf(sample.stack);
    profile_.measures[columns->count].Add(row, 1);
    profile_.measures[columns->weight].Add(row, sample.weight);
  }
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
