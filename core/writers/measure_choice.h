#pragma once

#include <string_view>

#include "base/error.h"
#include "model/profile.h"

namespace tracemill {

// The measure of this name, or the profile's default if the name is empty.
Result<const Measure*> ChooseMeasure(const Profile& profile, std::string_view name);

}  // namespace tracemill
