#pragma once

#include <vector>

#include "base/types.h"

namespace tracemill::perf {

// Remembers an answer for the addresses asked for last. `generation` stands for the maps that the
// address is in, and is never 0.
template <typename Value, unsigned kSlotBits = 16>
class AddressCache {
 public:
  template <typename Compute>
  const Value& Get(uint32_t generation, RuntimeAddress address, Compute compute) {
    constexpr uint32_t kGoldenRatio = 0x9e3779b1;
    const uint32_t key = static_cast<uint32_t>(Raw(address)) ^ (generation << 20);
    const uint32_t index = key * kGoldenRatio >> (32 - kSlotBits);
    Slot& slot = slots_[index];
    if (slot.address == address && slot.generation == generation) [[likely]]
      return slot.value;
    // What a slot held before gets a second chance next to it.
    Slot& neighbor = slots_[index ^ 1];
    const bool is_next_door = neighbor.address == address && neighbor.generation == generation;
    const Slot found = is_next_door ? neighbor : Slot{address, generation, compute()};
    if (slot.generation != 0) neighbor = slot;
    slot = found;
    return slot.value;
  }

 private:
  struct Slot {
    RuntimeAddress address{};
    uint32_t generation = 0;
    Value value{};
  };

  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kSlotBits);
};

}  // namespace tracemill::perf
