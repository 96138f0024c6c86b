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

// The stacks of all tracks. Their frames are numbers of locations, not the model's.
class Stacks {
 public:
  explicit Stacks(Model& model) : model_(model) {}

  StackId RootOf(uint32_t track);

  // Adds each stack that is new to `added`.
  StackId Push(StackId parent, FrameId location, std::vector<StackId>& added);

  // Pushes a stack of the model. It is quickest if a thread's stacks always go on the same base.
  StackId PushAll(StackId base, StackId model_stack, std::vector<StackId>& added);

  FrameId LocationOf(std::string_view symbol, std::string_view file);

  const StackTable& table() const { return table_; }
  const Location& location(FrameId location) const { return locations_[Raw(location)]; }
  bool IsComplete(StackId stack) const { return facts_[Raw(stack)].is_complete; }
  uint32_t IndexInTrack(StackId stack) const { return facts_[Raw(stack)].index; }

 private:
  struct Facts {
    uint32_t index : 31;
    bool is_complete : 1;
  };

  FrameId LocationOf(FrameId frame);

  Model& model_;
  StackTable table_;
  PagedVector<Facts> facts_;  // By stack.
  std::vector<Location> locations_{1};
  absl::flat_hash_map<StringId, FrameId> by_text_;
  std::vector<FrameId> by_frame_;
  PagedVector<StackId> known_;  // By the model's stack: what it became on the base of its thread.
  std::vector<StackId> bases_;  // By thread: the first that it had.
  std::vector<StackId> unknown_;
};

}  // namespace tracemill::gecko
