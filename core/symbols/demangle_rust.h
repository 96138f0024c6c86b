#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tracemill {

// Nothing if the name is not valid, or is past the limits in demangle.h.
std::optional<std::string> DemangleRust(std::string_view mangled);

}  // namespace tracemill
