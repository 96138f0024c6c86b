#pragma once

#include "writers/writer.h"

namespace tracemill {

// The input as text, for `tracemill dump`.
Result<std::unique_ptr<Writer>> CreateDumpWriter(const WriterSetup& setup);

}  // namespace tracemill
