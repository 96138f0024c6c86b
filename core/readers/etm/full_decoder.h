#pragma once

#include <memory>

#include "readers/etm/walker.h"

namespace tracemill::etm {

// OpenCSD's whole decoder, for units with speculation or Q elements. It tells a walker of each
// range that it finds, so all that follows is the same on both routes.
class FullDecoder {
 public:
  static std::unique_ptr<FullDecoder> Create(const Unit& unit, Walker& walker, TraceTally& tally);
  virtual ~FullDecoder() = default;

  virtual void Feed(Bytes bytes) = 0;
  // After the last bytes. OpenCSD holds timestamps back until a later branch is committed.
  virtual void End() = 0;
};

}  // namespace tracemill::etm
