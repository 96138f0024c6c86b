#pragma once

#include <memory>

#include "readers/perf/recording.h"
#include "readers/reader.h"

namespace tracemill::etm {

// For a recording that holds hardware trace, or a branch list in its place: takes `recording`, and
// gives its reader. Null for one whose samples are to be read. Other kinds of trace are refused.
Result<std::unique_ptr<Reader>> OpenIfTraced(const ReaderSetup& setup,
                                             std::unique_ptr<perf::Recording>& recording);

}  // namespace tracemill::etm
