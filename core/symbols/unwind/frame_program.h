// DWARF's call frame instructions.
#pragma once

#include <optional>

#include "base/types.h"
#include "symbols/unwind/rule.h"

namespace tracemill {

// What the programs of many functions share.
struct FramePrologue {
  uint64_t code_step = 1;
  uint64_t data_step = 1;  // Negative ones wrap.
  uint64_t return_address = 0;
  bool is_signal_frame = false;
  Bytes program;
};

// The rule at `distance` into the function. Nothing if the program is not valid.
std::optional<UnwindRule> RunFrameProgram(const FramePrologue& prologue, Bytes program,
                                          uint64_t distance, const CallingConvention& convention);

}  // namespace tracemill
