// Takes the runtime's own frames out of an Android stack.
#pragma once

#include <span>
#include <vector>

#include "model/ids.h"

namespace tracemill::perf {

enum class FrameRole : uint8_t {
  kNative,
  kRuntime,     // In libart.
  kTrampoline,  // From Java into a native method.
  kInterpreted,
  kJit,
};

struct FrameTraits {
  BinaryId binary{};
  FrameRole role{};
  uint32_t method = 0;  // Equal for an interpreted method and its JIT code; 0 if it is not known.
};

// Both take frames innermost first, and traits by FrameId.

// Removes each run of the runtime's frames that touches a Java frame, but for native methods.
void RemoveArtFrames(std::vector<FrameId>& frames, std::span<const FrameTraits> traits);

// The interpreter enters a method's JIT code from the method's own frame: leaves one of the two.
void RemoveJitDoubles(std::vector<FrameId>& frames, std::span<const FrameTraits> traits);

}  // namespace tracemill::perf
