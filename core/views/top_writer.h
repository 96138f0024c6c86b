#pragma once

#include "writers/writer.h"

namespace tracemill {

// The function table as text, by self weight.
Result<std::unique_ptr<Writer>> CreateTopWriter(const WriterSetup& setup);

}  // namespace tracemill
