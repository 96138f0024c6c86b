// Takes off what files come wrapped in, by content and in any order: gzip, zlib, zstd, xz, a line
// "TRACE:", a byte order mark, UTF-16.
#pragma once

#include <memory>
#include <vector>

#include "base/diagnostics.h"
#include "base/error.h"
#include "base/scratch.h"
#include "containers/packed_file.h"

namespace tracemill {

inline constexpr size_t kHeadSize = size_t{32} << 10;

// The first kHeadSize bytes of the content, without unpacking the rest.
Result<std::vector<std::byte>> ReadUnpackedHead(const PackedFile& file);

// Unpacks to scratch, a step at a time. A file with no wrapping is used as it is, at no cost.
// A stream that is cut or damaged gives what came before, with a diagnostic.
class Unpacker {
 public:
  static std::unique_ptr<Unpacker> Create(const PackedFile& file, Scratch& scratch,
                                          Diagnostics& diagnostics);
  virtual ~Unpacker() = default;

  virtual Result<Work> Step() = 0;
  virtual double progress() const = 0;  // From 0 to 1.
  virtual std::shared_ptr<Source> content() const = 0;  // Once it is done.
};

// The same in one call, for files that are needed at once.
Result<std::shared_ptr<Source>> Unpack(const PackedFile& file, Scratch& scratch,
                                       Diagnostics& diagnostics);

}  // namespace tracemill
