#pragma once

#include <memory>

#include "readers/perf/recording.h"
#include "readers/reader.h"

namespace tracemill::etm {

// For a recording that holds ETM trace, or a branch list in its place: takes `recording`, and gives
// a reader of that and of any samples beside it. Null for one of which only samples can be read.
Result<std::unique_ptr<Reader>> OpenIfTraced(const ReaderSetup& setup,
                                             std::unique_ptr<perf::Recording>& recording);

}  // namespace tracemill::etm
