#pragma once

#include <vector>

#include "base/types.h"

namespace tracemill::etm {

// Remembers what the addresses of a trace led to. A new entry replaces the one in its slot.
template <typename Value>
class AddressCache {
 public:
  // `space` is not 0, and tells address spaces apart.
  template <typename Make>
  Value Get(uint64_t address, uint32_t space, const Make& make) {
    const uint32_t hash = (static_cast<uint32_t>(address) ^ space << 20) * 0x9e37'79b1U;
    Slot& slot = slots_[hash >> (32 - kIndexBits)];
    if (slot.address != address || slot.space != space) [[unlikely]] {
      slot = {address, space, make()};
    }
    return slot.value;
  }

 private:
  static constexpr unsigned kIndexBits = 16;

  struct Slot {
    uint64_t address = 0;
    uint32_t space = 0;
    Value value{};
  };

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kIndexBits);
};

}  // namespace tracemill::etm
