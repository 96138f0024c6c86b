#include "writers/measure_choice.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tracemill {

Result<const Measure*> ChooseMeasure(const Profile& profile, std::string_view name) {
  if (profile.measures.empty()) {
    return Empty("there are no stacks", "Record samples, method calls or marks.");
  }
  if (name.empty()) return &profile.measures[profile.default_measure];
  const auto found = std::ranges::find(profile.measures, name, &Measure::name);
  if (found != profile.measures.end()) return &*found;
  const auto append = [](std::string* list, const Measure& measure) { list->append(measure.name); };
  return WrongUsage(
      absl::StrCat("there is no measure \"", name, "\""),
      absl::StrCat("Choose from: ", absl::StrJoin(profile.measures, ", ", append), "."));
}

}  // namespace tracemill
