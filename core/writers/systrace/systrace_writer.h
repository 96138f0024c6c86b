#pragma once

#include "writers/writer.h"

namespace tracemill {

// Ftrace text that Perfetto takes: every event as it was recorded, and slices as marks.
Result<std::unique_ptr<Writer>> CreateSystraceWriter(const WriterSetup& setup);

}  // namespace tracemill
