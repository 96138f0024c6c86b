#pragma once

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/model.h"

namespace tracemill::gecko {

enum class Category : uint8_t { kUser, kKernel, kNative, kDex, kOat, kOffCpu, kOther, kJit };

// A frame as the profiler has it: all places in one function are the same.
struct Location {
  StringId text{};  // "symbol (in file)".
  Category category{};
  bool starts_thread = false;  // A stack with such a frame was unwound to its end.
};

// The stacks of the track that is being written. Their frames are numbers of locations, not the
// model's.
class Stacks {
 public:
  explicit Stacks(Model& model) : model_(model) {}

  // Forgets the stacks so far, and returns the new root.
  StackId BeginTrack();

  StackId Push(StackId parent, FrameId location);

  // Pushes a stack of the model. It is quickest if a thread's stacks always go on the same base.
  StackId PushAll(StackId base, StackId model_stack);

  FrameId LocationOf(std::string_view symbol, std::string_view file);

  const StackTable& table() const { return table_; }
  const Location& location(FrameId location) const { return locations_[Raw(location)]; }
  uint32_t location_count() const { return static_cast<uint32_t>(locations_.size()); }
  bool IsComplete(StackId stack) const { return is_complete_[Raw(stack)]; }

  // The profiler numbers stacks from 0, and has none for the root.
  static constexpr uint32_t kFirstStack = 2;

 private:
  struct Base {
    uint32_t track = 0;
    StackId stack{};

    bool operator==(const Base&) const = default;
  };

  FrameId LocationOf(FrameId frame);

  Model& model_;
  uint32_t track_ = 0;
  StackTable table_;
  PagedVector<bool> is_complete_;  // By stack.
  std::vector<Location> locations_{1};
  absl::flat_hash_map<StringId, FrameId> by_text_;
  std::vector<FrameId> by_frame_;
  PagedVector<StackId> known_;  // By the model's stack: what it became on the base of its thread.
  std::vector<Base> bases_;     // By thread: the first that it had.
  std::vector<StackId> unknown_;
};

}  // namespace tracemill::gecko
