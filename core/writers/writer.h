#pragma once

#include <memory>

#include "base/error.h"
#include "base/sink.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

class SymbolStore;

// All that a writer needs. It is cheap to copy.
struct WriterSetup {
  Context& context;
  SymbolStore& symbols;
  Output& output;
};

// Turns the streams of all of a job's inputs into one output.
class Writer {
 public:
  virtual ~Writer() = default;

  // The streams that it takes as they are. Adapters supply them from the others.
  virtual Streams streams() = 0;

  // Writes what is left, a step at a time, after the last input. Having been given nothing to
  // write is an Empty error.
  virtual Result<Work> Finish() = 0;
};

using WriterFactory = Result<std::unique_ptr<Writer>> (*)(const WriterSetup& setup);

}  // namespace tracemill
