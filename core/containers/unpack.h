// Takes off what files come wrapped in, by content and in any order: gzip, zlib, zstd, xz, a line
// "TRACE:", console lines above a zlib stream, a byte order mark, UTF-16.
#pragma once

#include <memory>
#include <vector>

#include "base/diagnostics.h"
#include "base/error.h"
#include "base/scratch.h"
#include "containers/packed_file.h"

namespace tracemill {

inline constexpr size_t kHeadSize = size_t{32} << 10;

// Wrappings around one file.
inline constexpr size_t kMaxWrappings = 8;

// A file may unpack to kUnpackAllowance bytes, and kMaxUnpackRatio more for each of its own.
// Deflate cannot reach that ratio, so a file that was gzipped or zipped once is never refused.
inline constexpr uint64_t kUnpackAllowance = uint64_t{64} << 20;
inline constexpr uint64_t kMaxUnpackRatio = 2000;

// The members of an archive, and theirs in turn, divide this among them.
uint64_t MaxUnpackedSize(const PackedFile& file);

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
  virtual double progress() const = 0;                  // From 0 to 1.
  virtual std::shared_ptr<Source> content() const = 0;  // Once it is done.
};

// The same in one call, for files that are needed at once.
Result<std::shared_ptr<Source>> Unpack(const PackedFile& file, Scratch& scratch,
                                       Diagnostics& diagnostics);

}  // namespace tracemill
