#pragma once

#include <memory>
#include <vector>

#include "base/sink.h"
#include "base/types.h"

namespace tracemill {

// Compresses what it is given into another sink, which must outlive it. Write in chunks (through
// a SinkBuffer), and call Finish() once at the end.
class Compressor : public Sink {
 public:
  // One gzip member, since browsers read no more than one. Tuned for speed.
  static std::unique_ptr<Compressor> Gzip(Sink& out);

  virtual void Finish() = 0;
};

// One zstd frame that states its size.
std::vector<std::byte> CompressZstd(Bytes input);

}  // namespace tracemill
