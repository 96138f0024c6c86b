#pragma once

#include <vector>

#include "base/types.h"

namespace tracemill::etm {

// Takes apart CoreSight's frames, which mix the bytes of several trace units.
class Deformatter {
 public:
  static constexpr size_t kFrameSize = 16;
  static constexpr uint8_t kNoId = 0;  // That of padding.

  class Receiver {
   public:
    virtual ~Receiver() = default;
    virtual void OnBytes(uint8_t trace_id, Bytes bytes) = 0;
    // The driver marks so where it has lost frames.
    virtual void OnBarrier() = 0;
  };

  explicit Deformatter(uint8_t first_id = kNoId) : id_(first_id) {}

  // Gives the longest runs that it can, in order. A last frame that is not whole is left out.
  void Unpack(Bytes frames, Receiver& receiver);

 private:
  void UnpackMixed(Bytes frame, Receiver& receiver);
  void Deliver(Receiver& receiver);

  uint8_t id_;
  std::vector<std::byte> run_;
  size_t run_size_ = 0;
};

}  // namespace tracemill::etm
