#pragma once

#include "writers/writer.h"

namespace tracemill {

// A branch list that simpleperf reads: in the chunked layout, or with --old-layout in the old one.
Result<std::unique_ptr<Writer>> CreateBranchListWriter(const WriterSetup& setup);

// The same, with the size past which a message of ETM data is ended.
std::unique_ptr<Writer> CreateChunkingListWriter(const WriterSetup& setup, size_t chunk_size);

}  // namespace tracemill
