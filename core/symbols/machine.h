#pragma once

#include <cstdint>

namespace tracemill {

enum class Machine : uint8_t { kOther, kX86, kX8664, kArm, kArm64, kRiscv };

}  // namespace tracemill
