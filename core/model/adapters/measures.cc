#include "model/adapters/measures.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill {

std::string_view UnitOfEvent(std::string_view event) {
  const std::string_view name = event.substr(0, event.find_first_of(":/"));
  if (name == "cpu-clock" || name == "task-clock" || name == "sw-cpu-clock" ||
      name == "sw-task-clock") {
    return kNanosecondsUnit;
  }
  if (name == "cpu-cycles" || name == "cycles") return "cpu-cycles";
  return name == "instructions" ? "instructions" : "count";
}

bool HasWeight(const Measure& measure) {
  for (uint32_t row = 0; row < measure.self.size(); ++row) {
    if (measure.self[row] != 0) return true;
  }
  return false;
}

bool HasWeight(const Profile& profile) {
  return std::ranges::any_of(profile.measures, [](const Measure& one) { return HasWeight(one); });
}

Result<const Measure*> ChooseMeasure(const Profile& profile, std::string_view name) {
  if (!HasWeight(profile)) {
    return Empty("there are no stacks: the input has no samples, calls or begin and end marks",
                 "A trace of other events converts to fxt or systrace.");
  }
  if (name.empty()) return &profile.measures[profile.default_measure];
  std::string names;
  for (const Measure& measure : profile.measures) {
    if (measure.name == name) return &measure;
    absl::StrAppend(&names, names.empty() ? "" : ", ", Printable(measure.name));
  }
  return WrongUsage(absl::StrCat("there is no measure \"", name, "\""),
                    absl::StrCat("Choose from: ", names, "."));
}

}  // namespace tracemill
