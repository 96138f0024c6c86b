#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/source.h"

namespace tracemill {

// A file as the user gave it, or a member of an archive. It may be compressed, more than once.
struct PackedFile {
  std::string name;
  std::shared_ptr<Source> source;
  bool is_raw_deflate = false;    // As zip members are. No magic number tells it.
  std::optional<uint32_t> crc;    // Of what the raw deflate holds, which has no check of its own.
  std::optional<uint64_t> share;  // For a member: its part of what the archive may unpack to.
};

}  // namespace tracemill
