// From a trace's ids to the model's frames and threads.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/model.h"
#include "readers/art/declarations.h"
#include "readers/art/header.h"

namespace tracemill {
class ProguardMapping;
}

namespace tracemill::art {

// Only the methods that are called reach the model: a trace can declare all that were loaded.
class MethodFrames {
 public:
  // `mapping` may be null.
  MethodFrames(const Declarations& declarations, const ProguardMapping* mapping, Model& model);

  FrameId Of(uint64_t method) {
    // Ids are either consecutive multiples of 4 or addresses.
    Slot& slot = recent_[((method >> 2) ^ (method >> 16)) % kSlots];
    if (slot.method != method) [[unlikely]]
      slot = {method, Find(method)};
    return slot.frame;
  }

  size_t size() const { return frames_.size(); }
  uint64_t undeclared_count() const { return undeclared_count_; }

 private:
  static constexpr size_t kSlots = 1 << 14;

  struct Slot {
    uint64_t method;
    FrameId frame;
  };

  FrameId Find(uint64_t method);
  FrameId Make(uint64_t method);

  const Declarations& declarations_;
  const ProguardMapping* mapping_;
  Model& model_;
  std::vector<Slot> recent_;
  absl::flat_hash_map<uint64_t, FrameId> frames_;
  uint64_t undeclared_count_ = 0;
};

class ThreadNames {
 public:
  // `first_thread` stands in for the process where the trace has neither a pid nor a main thread.
  ThreadNames(const Declarations& declarations, const Header& header, uint32_t first_thread,
              Model& model);

  // Once for each thread.
  ThreadId Make(uint32_t id);

  uint64_t unlisted_count() const { return unlisted_count_; }

 private:
  const Declarations& declarations_;
  Model& model_;
  int32_t pid_;
  // Old records keep only 16 bits of a tid that the list gives whole. 0 where several share them.
  absl::flat_hash_map<uint32_t, uint32_t> whole_ids_;
  uint64_t unlisted_count_ = 0;
};

}  // namespace tracemill::art
