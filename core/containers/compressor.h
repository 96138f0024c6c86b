#pragma once

#include <memory>

#include "base/sink.h"
#include "base/types.h"

namespace tracemill {

// Compresses what it is given into another sink, which must outlive it. Write in chunks (through
// a SinkBuffer), and call Finish() once at the end.
class Compressor : public Sink {
 public:
  // One gzip member, since browsers read no more than one. Tuned for speed.
  static std::unique_ptr<Compressor> Gzip(Sink& out);

  // One zstd frame, which states that it holds `size` bytes.
  static std::unique_ptr<Compressor> Zstd(Sink& out, uint64_t size);

  virtual void Finish() = 0;
};

}  // namespace tracemill
