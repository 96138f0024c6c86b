// The counts of each binary as text, for the tools that optimize it.
#pragma once

#include "writers/writer.h"

namespace tracemill {

// For create_llvm_prof and create_gcov, by file offset.
Result<std::unique_ptr<Writer>> CreateAutoFdoWriter(const WriterSetup& setup);

// For perf2bolt --pa, by address.
Result<std::unique_ptr<Writer>> CreateBoltWriter(const WriterSetup& setup);

}  // namespace tracemill
