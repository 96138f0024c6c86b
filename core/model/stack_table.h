#pragma once

#include <span>
#include <vector>

#include "base/paged_vector.h"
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
    const Node& node = nodes_[Raw(parent)];
    if (node.table_bits == 0) {
      if (this->frame(StackId{node.children}) == frame) return StackId{node.children};
    } else if (const Slot& slot = Probe(node, frame); slot.frame == frame) {
      return slot.child;
    }
    return AddChild(parent, frame);
  }

  // `base` with all of `frames`, which are innermost first, called on top.
  StackId Descendant(StackId base, std::span<const FrameId> frames);

  // Child's first guess, which is right if it has that frame.
  StackId LikelyChild(StackId parent, FrameId frame) const {
    const Node& node = nodes_[Raw(parent)];
    return node.table_bits == 0 ? StackId{node.children} : slots_[SlotOf(node, Hash(frame))].child;
  }

  bool IsRoot(StackId stack) const { return parent(stack) == StackId::kNone; }
  StackId parent(StackId stack) const { return nodes_[Raw(stack)].parent; }
  FrameId frame(StackId stack) const { return nodes_[Raw(stack)].frame; }  // kNone for a root.
  ThreadId thread(StackId stack) const { return nodes_[Raw(stack)].thread; }
  uint32_t depth(StackId stack) const { return nodes_[Raw(stack)].depth; }  // 0 for a root.
  uint32_t size() const { return nodes_.size(); }
  uint32_t greatest_depth() const { return greatest_depth_; }

  // Refills `frames`, innermost first.
  void Unfold(StackId stack, std::vector<FrameId>& frames) const;

 private:
  // Most stacks have at most one child. Each of the others has a little hash table: unlike the
  // entries of one large table, those that are used together were made together, and share the
  // cache.
  struct Node {
    StackId parent;
    FrameId frame;
    ThreadId thread;
    uint32_t children;        // The only child or 0; with a table, its first slot.
    uint32_t table_bits : 5;  // It has 2 to this power slots; 0 if there is none.
    uint32_t depth : 27;      // More would not fit in memory.
  };

  struct Slot {
    FrameId frame;
    StackId child;
  };

  static uint32_t Hash(FrameId frame) {
    return static_cast<uint32_t>(Raw(frame) * uint64_t{0x9e37'79b9'7f4a'7c15} >> 32);
  }
  static uint32_t SlotOf(const Node& node, uint32_t hash) {
    return node.children + (hash & ((1U << node.table_bits) - 1));
  }

  // The frame's slot, or else the free one where it belongs.
  Slot& Probe(const Node& node, FrameId frame) {
    for (uint32_t hash = Hash(frame);; ++hash) {
      Slot& slot = slots_[SlotOf(node, hash)];
      if (slot.frame == frame || slot.frame == FrameId::kNone) return slot;
    }
  }

  StackId AddChild(StackId parent, FrameId frame);
  void Widen(Node& node);
  StackId Add(StackId parent, FrameId frame, ThreadId thread, uint32_t depth);

  PagedVector<Node> nodes_;
  PagedVector<Slot> slots_;     // The one before a table holds how many more it can take.
  std::vector<StackId> roots_;  // By thread.
  uint32_t greatest_depth_ = 0;
};

}  // namespace tracemill
