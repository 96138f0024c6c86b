// Tells from a file's first bytes what it is wrapped in.
#pragma once

#include <bit>
#include <optional>

#include "base/types.h"
#include "containers/decompressor.h"

namespace tracemill {

struct Wrapping {
  static constexpr size_t kProbeSize = 2048;

  size_t prefix_size = 0;  // Bytes to drop first.
  std::optional<Codec> codec;
  std::optional<std::endian> utf16;
};

// The outermost wrapping, if there is one. `probe` is kProbeSize bytes, or all of a shorter file.
std::optional<Wrapping> FindWrapping(Bytes probe);

}  // namespace tracemill
