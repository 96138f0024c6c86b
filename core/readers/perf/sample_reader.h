#pragma once

#include <memory>

#include "readers/perf/recording.h"
#include "readers/reader.h"

namespace tracemill::perf {

// Reads a recording's SAMPLE records into the sample stream.
Result<std::unique_ptr<Reader>> OpenSampleReader(const ReaderSetup& setup,
                                                 std::unique_ptr<Recording> recording);

}  // namespace tracemill::perf
