#pragma once

#include "writers/writer.h"

namespace tracemill {

// One line for each call path, as flame graph tools read it: "main;parse;read 42".
Result<std::unique_ptr<Writer>> CreateFoldedWriter(const WriterSetup& setup);

}  // namespace tracemill
