#pragma once

#include "readers/reader.h"

namespace tracemill {

// A pprof profile, from Tracemill or any other tool.
extern const InputFormat kPprofFormat;

}  // namespace tracemill
