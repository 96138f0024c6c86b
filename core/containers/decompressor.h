#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace tracemill {

enum class Codec : uint8_t { kGzip, kZlib, kRawDeflate, kZstd, kXz };

std::string_view CodecName(Codec codec);

// Takes a compressed stream in pieces of any size. Gzip members, zstd frames and xz streams that
// follow one another are read as one. How much it may yield is for the caller to bound.
class Decompressor {
 public:
  enum class State : uint8_t {
    kOpen,     // Inside a stream. At the end of the input it was cut, or never ended, as in perf -z.
    kBetween,  // At the end of a stream, member or frame.
    kDamaged,  // Also for bytes after the end that start no further stream. It yields no more.
  };

  static std::unique_ptr<Decompressor> Create(Codec codec);
  virtual ~Decompressor() = default;

  // Moves `input` past what it takes, and returns how much of `output` it filled. Unless that is
  // all of it, the input is used up and all that it holds is out, or the state is kDamaged.
  virtual size_t Run(Bytes& input, MutableBytes output) = 0;

  virtual State state() const = 0;
};

// A whole stream in one call. Fails if it is cut or damaged, or holds more than `max_size` bytes.
// Memory grows with what comes out, so `max_size` may be a size that a file merely claims.
Result<std::vector<std::byte>> Decompress(Codec codec, Bytes input, size_t max_size);

}  // namespace tracemill
