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
  // The history that a zstd or xz stream may ask for. Their highest levels take 128 and 64 MiB.
  static constexpr unsigned kMaxWindowLog = 27;

  enum class State : uint8_t {
    kOpen,  // Inside a stream. At the end of the input it was cut, or never ended, as in perf -z.
    kBetween,  // At the end of a stream, member or frame.
    kDamaged,  // It yields no more: see fault().
  };
  enum class Fault : uint8_t {
    kNone,
    kCorrupt,
    kStrayBytes,  // After the end of a whole stream. Zeros there are padding, and no fault.
    kLargeWindow,
    kUnsupported,  // It needs a zstd dictionary, or a rare filter of xz.
  };

  static std::unique_ptr<Decompressor> Create(Codec codec);
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  // Moves `input` past what it takes, and returns how much of `output` it filled. Unless that is
  // all of it, the input is used up and all that it holds is out, or the state is kDamaged.
  size_t Run(Bytes& input, MutableBytes output);

  State state() const { return fault_ == Fault::kNone ? state_ : State::kDamaged; }
  Fault fault() const { return fault_; }

 protected:
  struct Progress {
    size_t taken = 0;
    size_t given = 0;
    bool at_end = false;
    Fault fault = Fault::kNone;
  };

 private:
  // One call of the library.
  virtual Progress Decode(Bytes input, MutableBytes output) = 0;
  // Gets ready for a further stream, if one can start with this byte.
  virtual bool Restart(uint8_t first_byte) = 0;

  State state_ = State::kOpen;
  Fault fault_ = Fault::kNone;
};

// Fails for the faults that a sound stream can have: kLargeWindow and kUnsupported.
Status CheckSupported(Codec codec, Decompressor::Fault fault);

// A whole stream in one call. Fails if it is cut or damaged, or holds more than `max_size` bytes.
// Memory grows with what comes out, so `max_size` may be a size that a file merely claims.
Result<std::vector<std::byte>> Decompress(Codec codec, Bytes input, size_t max_size);

}  // namespace tracemill
