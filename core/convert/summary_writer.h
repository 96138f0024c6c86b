#pragma once

#include "writers/writer.h"

namespace tracemill {

// Writes nothing, but has the inputs read in full, so that the job's report is complete.
Result<std::unique_ptr<Writer>> CreateSummaryWriter(const WriterSetup& setup);

}  // namespace tracemill
