#include "model/stack_table.h"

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

StackId StackTable::FindOrAddChild(StackId parent, FrameId frame) {
  Node& node = nodes_[Raw(parent)];
  if (node.table_bits != 0) {
    if (const StackId known = Probe(node, frame); known != StackId::kNone) return known;
  }
  const StackId child = Add(parent, frame, thread(parent), node.depth + 1);
  if (node.children == 0) {
    node.children = Raw(child);
    return child;
  }
  if (node.table_bits == 0 || slots_[node.children - 1] == StackId::kNone) Widen(node);
  StackId& room = slots_[node.children - 1];
  room = StackId{Raw(room) - 1};
  return Probe(node, frame) = child;
}

// The frame's slot, or else the free one where it belongs.
StackId& StackTable::Probe(const Node& node, FrameId frame) {
  for (uint32_t hash = Hash(frame);; ++hash) {
    StackId& slot = slots_[SlotOf(node, hash)];
    if (slot == StackId::kNone || this->frame(slot) == frame) return slot;
  }
}

// A table is at most half full.
void StackTable::Widen(Node& node) {
  const Node old = node;
  node.table_bits = old.table_bits == 0 ? 2 : old.table_bits + 1;
  node.children = slots_.size() + 1;
  const uint32_t size = 1U << node.table_bits;
  slots_.GrowTo(node.children + size);
  slots_[node.children - 1] = StackId{size / 4};
  for (uint32_t index = 0; index < 1U << old.table_bits; ++index) {
    const StackId child =
        old.table_bits == 0 ? StackId{old.children} : slots_[old.children + index];
    if (child != StackId::kNone) Probe(node, frame(child)) = child;
  }
}

StackId StackTable::Add(StackId parent, FrameId frame, ThreadId thread, uint32_t depth) {
  nodes_.Append({.parent = parent, .frame = frame, .depth = depth});
  threads_.Append(thread);
  return StackId{size() - 1};
}

}  // namespace tracemill
