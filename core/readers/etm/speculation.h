#pragma once

#include <span>
#include <vector>

#include "readers/etm/packet.h"

namespace tracemill::etm {

// Applies cancels and mispredicts where no code is read. It holds packets back until nothing can
// take them back, rather than count commits, which also hide in cycle counts.
class Speculation {
 public:
  // The packets that are now certain. They last until the next call.
  std::span<const Packet> Resolve(std::span<const Packet> packets);
  // After the last bytes.
  std::span<const Packet> Rest() const { return std::span(held_).subspan(given_); }

 private:
  void Cancel(uint64_t count);
  void Mispredict();

  std::vector<Packet> held_;  // Each is one atom, or has none.
  size_t given_ = 0;
};

}  // namespace tracemill::etm
