#pragma once

#include <memory>

#include "base/error.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

// The filters and adapters between a job's readers and its writer.
//
// The writer names the streams that it takes as they are. Every other stream that can be turned
// into one of those gets an inlet too: samples and slices into a profile, samples and marks into
// slices. A writer that takes both a profile and slices gets everything in both.
class Plumbing {
 public:
  // Fails on a wrong option, such as a pattern that does not compile.
  static Result<std::unique_ptr<Plumbing>> Connect(Context& context, const Streams& writer);

  virtual ~Plumbing() = default;

  virtual Streams inlets() = 0;

  // Passes on what the adapters still hold. Called until it is done, after each input.
  virtual Result<Work> Drain() = 0;

  // After the last input. An Empty error if the filters let nothing through.
  virtual Status Close() = 0;
};

}  // namespace tracemill
