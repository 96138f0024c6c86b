#pragma once

#include <memory>

#include "base/sink.h"

namespace tracemill {

// Writes the parts of an output as the members of one zip archive, without seeking. Begin a part
// before the first write, and call Finish() once at the end. `out` must outlive it.
class ZipOutput : public Output {
 public:
  static std::unique_ptr<ZipOutput> Create(Sink& out);

  virtual void Finish() = 0;
};

}  // namespace tracemill
