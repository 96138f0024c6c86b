// The names and units of a profile's measures.
#pragma once

#include <string_view>

#include "base/error.h"
#include "model/profile.h"

namespace tracemill {

inline constexpr std::string_view kCallsMeasure = "calls";
inline constexpr std::string_view kNanosecondsUnit = "nanoseconds";

// The unit of an event's periods. A modifier, as in "cpu-clock:u", makes no difference.
std::string_view UnitOfEvent(std::string_view event);

bool HasWeight(const Measure& measure);
bool HasWeight(const Profile& profile);

// The measure that the user named; for no name, the default. A profile with no weight is Empty.
Result<const Measure*> ChooseMeasure(const Profile& profile, std::string_view name);

}  // namespace tracemill
