#pragma once

#include <vector>

#include "base/types.h"

namespace tracemill::perf {

// Remembers an answer for the addresses asked for last. `generation` stands for the maps that the
// address is in, and is never 0.
template <typename Value>
class AddressCache {
 public:
  template <typename Compute>
  const Value& Get(uint32_t generation, RuntimeAddress address, Compute compute) {
    constexpr uint32_t kGoldenRatio = 0x9e3779b1;
    const uint32_t key = static_cast<uint32_t>(Raw(address)) ^ (generation << 20);
    Slot& slot = slots_[key * kGoldenRatio >> (32 - kSlotBits)];
    if (slot.address != address || slot.generation != generation) [[unlikely]] {
      slot = {address, generation, compute()};
    }
    return slot.value;
  }

 private:
  static constexpr unsigned kSlotBits = 16;

  struct Slot {
    RuntimeAddress address{};
    uint32_t generation = 0;
    Value value{};
  };

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kSlotBits);
};

}  // namespace tracemill::perf
