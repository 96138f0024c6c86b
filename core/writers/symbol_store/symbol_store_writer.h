// Copies the best of the given ELF files of each build, for a store in debuginfod's layout. It
// needs no recording.
//
// A part is named by the build ID and by what the file serves as: "ID.debuginfo", "ID.executable"
// or "ID.debuginfo.executable". What the store holds already is given under the name "[store]
// ID.ROLE", and is left as it is unless a better file has come.
#pragma once

#include "writers/writer.h"

namespace tracemill {

Result<std::unique_ptr<Writer>> CreateSymbolStoreWriter(const WriterSetup& setup);

}  // namespace tracemill
