// For the formats that spell out a whole call path for each weight.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "model/context.h"
#include "model/profile.h"

namespace tracemill {

// Such a format grows with the square of the depth.
inline constexpr uint32_t kMaxPathDepth = 4096;

// Moves the weight of deeper stacks to a "[truncated]" frame at that depth, and tells the user.
void TruncateDeepPaths(Context& context, StackTable& stacks, Profile& profile);

// The stacks that have weight or lead to some, roots too, each followed by all that it leads to.
// So a path differs from its parent's, which came last at one depth less, by one frame.
class PathList {
 public:
  struct Path {
    StackId stack;
    FrameId frame;
    uint32_t depth;
    RowId row;  // It may have none, or one with no weight.
  };

  // Both must outlive it, unchanged.
  PathList(const StackTable& stacks, const Profile& profile);

  // The next few paths, or none at the end. They last until the next call.
  std::span<const Path> Next();

 private:
  static constexpr size_t kBlockSize = 256;

  const StackTable& stacks_;
  const Profile& profile_;
  std::vector<StackId> order_;
  size_t next_ = 0;
  std::array<Path, kBlockSize> block_{};
};

}  // namespace tracemill
