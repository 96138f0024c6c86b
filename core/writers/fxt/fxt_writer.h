#pragma once

#include "writers/writer.h"

namespace tracemill {

// A timeline in the Fuchsia trace format, which Perfetto opens.
Result<std::unique_ptr<Writer>> CreateFxtWriter(const WriterSetup& setup);

}  // namespace tracemill
