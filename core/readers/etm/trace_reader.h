#pragma once

#include <memory>

#include "readers/perf/recording.h"
#include "readers/reader.h"

namespace tracemill::etm {

// Reads a recording that holds ETM trace into slices, counts or a branch list. `damage` takes what
// is wrong with its records.
Result<std::unique_ptr<Reader>> OpenTraceReader(const ReaderSetup& setup,
                                                std::unique_ptr<perf::Recording> recording,
                                                Diagnostics& damage);

}  // namespace tracemill::etm
