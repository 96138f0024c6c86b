// For the formats that spell out a whole call path for each weight.
#pragma once

#include <span>
#include <vector>

#include "model/context.h"
#include "model/profile.h"

namespace tracemill {

// Such a format grows with the square of the depth.
inline constexpr uint32_t kMaxPathDepth = 4096;

// Moves the weight of deeper stacks to a "[truncated]" frame at that depth, and tells the user.
void TruncateDeepPaths(Context& context, StackTable& stacks, std::span<Measure> measures);

// The stacks that have weight or lead to some, roots too, each followed by all that it leads to.
// So a path differs from its parent's, which came last at one depth less, by one frame.
std::vector<StackId> ListPaths(const StackTable& stacks, std::span<const Measure> measures);

}  // namespace tracemill
