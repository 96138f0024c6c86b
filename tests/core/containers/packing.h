#pragma once

#include <string>
#include <string_view>

#include "containers/packed_file.h"

namespace tracemill {

// By zlib itself.
std::string Gzipped(std::string_view text);
std::string Zlibbed(std::string_view text);
std::string RawDeflated(std::string_view text);

std::string Zstded(std::string_view text);

PackedFile PackedFileOf(std::string_view bytes);
std::string ContainerFixture(const std::string& name);
std::string NumberedLines(size_t count);

}  // namespace tracemill
