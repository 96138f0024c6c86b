#pragma once

#include "model/summary.h"
#include "readers/perf/recording.h"

namespace tracemill::perf {

// Fills in what a recording's header and features tell: format, system, device, command and clock.
void Describe(const Recording& recording, Summary& summary);

}  // namespace tracemill::perf
