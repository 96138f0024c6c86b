#include "model/stack_table.h"

#include <algorithm>

namespace tracemill {

StackTable::StackTable() { Add({}, {}, {}, 0); }

StackId StackTable::Root(ThreadId thread) {
  if (Raw(thread) >= roots_.size()) roots_.resize(Raw(thread) + 1);
  StackId& root = roots_[Raw(thread)];
  if (root == StackId::kNone) root = Add({}, {}, thread, 0);
  return root;
}

void StackTable::Unfold(StackId stack, std::vector<FrameId>& frames) const {
  frames.clear();
  for (; !IsRoot(stack); stack = parent(stack)) frames.push_back(frame(stack));
}

StackId StackTable::Descendant(StackId base, std::span<const FrameId> frames) {
  const uint32_t known = size();
  size_t left = frames.size();
  while (left > 0 && Raw(base) < known) base = Child(base, frames[--left]);
  if (left == 0) return base;
  // Below a new stack all are new.
  const ThreadId owner = thread(base);
  for (uint32_t level = depth(base); left > 0;) {
    nodes_[Raw(base)].children = size();
    base = Add(base, frames[--left], owner, ++level);
  }
  return base;
}

StackId StackTable::AddChild(StackId parent, FrameId frame) {
  Node& node = nodes_[Raw(parent)];
  const StackId child = Add(parent, frame, node.thread, node.depth + 1);
  if (node.children == 0) {
    node.children = Raw(child);
    return child;
  }
  if (node.table_bits == 0 || slots_[node.children - 1].child == StackId::kNone) Widen(node);
  StackId& room = slots_[node.children - 1].child;
  room = StackId{Raw(room) - 1};
  Probe(node, frame) = {frame, child};
  return child;
}

// A table is at most half full.
void StackTable::Widen(Node& node) {
  const Node old = node;
  node.table_bits = old.table_bits == 0 ? 2 : old.table_bits + 1;
  node.children = slots_.size() + 1;
  const uint32_t size = 1U << node.table_bits;
  slots_.GrowTo(node.children + size);
  slots_[node.children - 1].child = StackId{size / 4};
  for (uint32_t index = 0; index < 1U << old.table_bits; ++index) {
    const Slot slot = old.table_bits == 0
                          ? Slot{frame(StackId{old.children}), StackId{old.children}}
                          : slots_[old.children + index];
    if (slot.frame != FrameId::kNone) Probe(node, slot.frame) = slot;
  }
}

inline StackId StackTable::Add(StackId parent, FrameId frame, ThreadId thread, uint32_t depth) {
  nodes_.Append({.parent = parent, .frame = frame, .thread = thread, .depth = depth});
  greatest_depth_ = std::max(greatest_depth_, depth);
  return StackId{size() - 1};
}

}  // namespace tracemill
