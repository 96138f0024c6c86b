#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/types.h"
#include "model/ids.h"

namespace tracemill {

// The call paths seen so far, as one tree for each thread. A stack's parent has a smaller id than
// it has, so one sweep over the ids visits the trees top-down or bottom-up with no recursion.
class StackTable {
 public:
  StackTable();

  // The empty stack of a thread.
  StackId Root(ThreadId thread);

  // `parent` with `frame`, which is not kNone, called on top.
  StackId Child(StackId parent, FrameId frame) {
    const StackId last = nodes_[Raw(parent)].last_child;
    if (nodes_[Raw(last)].frame == frame) return last;
    return FindOrAddChild(parent, frame);
  }

  bool IsRoot(StackId stack) const { return parent(stack) == StackId::kNone; }
  StackId parent(StackId stack) const { return nodes_[Raw(stack)].parent; }
  FrameId frame(StackId stack) const { return nodes_[Raw(stack)].frame; }  // kNone for a root.
  ThreadId thread(StackId stack) const { return places_[Raw(stack)].thread; }
  uint32_t depth(StackId stack) const { return places_[Raw(stack)].depth; }  // 0 for a root.
  uint32_t size() const { return static_cast<uint32_t>(nodes_.size()); }

  // Refills `frames`, innermost first.
  void Unfold(StackId stack, std::vector<FrameId>& frames) const;

 private:
  struct Node {
    StackId parent;
    FrameId frame;
    StackId last_child;  // The one asked for last: most stacks only ever have one.
  };
  struct Place {
    ThreadId thread;
    uint32_t depth;
  };

  StackId FindOrAddChild(StackId parent, FrameId frame);
  StackId Add(const Node& node, const Place& place);

  std::vector<Node> nodes_;
  std::vector<Place> places_;   // Apart from the nodes, which the hot path walks.
  std::vector<StackId> roots_;  // By thread.
  absl::flat_hash_map<uint64_t, StackId> siblings_;  // Only the children of stacks with several.
};

}  // namespace tracemill
