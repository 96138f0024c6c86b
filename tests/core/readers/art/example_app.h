#pragma once

#include "tests/core/readers/art/trace_encoder.h"

namespace tracemill::art {

// The start-up of Larder, an invented recipe app, with every call traced. The calls and their times
// are made up. `max_repeats` shortens its loops.
MadeTrace ExampleAppTrace(unsigned max_repeats);

}  // namespace tracemill::art
