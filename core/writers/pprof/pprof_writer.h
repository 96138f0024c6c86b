#pragma once

#include "writers/writer.h"

namespace tracemill {

// A gzipped pprof profile.
Result<std::unique_ptr<Writer>> CreatePprofWriter(const WriterSetup& setup);

}  // namespace tracemill
