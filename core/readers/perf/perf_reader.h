#pragma once

#include "readers/reader.h"

namespace tracemill {

// perf.data, as Linux perf, simpleperf and hiperf write it.
extern const InputFormat kPerfFormat;

}  // namespace tracemill
