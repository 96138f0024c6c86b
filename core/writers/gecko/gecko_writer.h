#pragma once

#include "writers/writer.h"

namespace tracemill {

// Samples as the JSON that the Firefox Profiler opens.
Result<std::unique_ptr<Writer>> CreateGeckoWriter(const WriterSetup& setup);

}  // namespace tracemill
