#pragma once

#include <optional>

#include "symbols/unwind/frame_state.h"

namespace tracemill {

// Runs a DWARF expression of an unwind rule, with `first` on its stack if there is one. Nothing if
// it is not valid, does not end, or needs what the sample lacks.
std::optional<uint64_t> EvaluateExpression(Bytes expression, std::optional<uint64_t> first,
                                           FrameState& frame);

}  // namespace tracemill
