#include "model/stack_table.h"

namespace tracemill {
namespace {

uint64_t SiblingKey(StackId parent, FrameId frame) {
  return uint64_t{Raw(parent)} << 32 | Raw(frame);
}

}  // namespace

StackTable::StackTable() { Add({}, {}); }

StackId StackTable::Root(ThreadId thread) {
  if (Raw(thread) >= roots_.size()) roots_.resize(Raw(thread) + 1);
  StackId& root = roots_[Raw(thread)];
  if (root == StackId::kNone) root = Add({}, {.thread = thread});
  return root;
}

void StackTable::Unfold(StackId stack, std::vector<FrameId>& frames) const {
  frames.clear();
  for (; !IsRoot(stack); stack = parent(stack)) frames.push_back(frame(stack));
}

StackId StackTable::FindOrAddChild(StackId parent, FrameId frame) {
  const StackId last = nodes_[Raw(parent)].last_child;
  StackId child{size()};
  if (last != StackId::kNone)
    child = siblings_.try_emplace(SiblingKey(parent, frame), child).first->second;
  if (Raw(child) == size()) {
    if (last != StackId::kNone) siblings_.try_emplace(SiblingKey(parent, this->frame(last)), last);
    Add({.parent = parent, .frame = frame}, {.thread = thread(parent), .depth = depth(parent) + 1});
  }
  nodes_[Raw(parent)].last_child = child;
  return child;
}

StackId StackTable::Add(const Node& node, const Place& place) {
  nodes_.push_back(node);
  places_.push_back(place);
  return StackId{size() - 1};
}

}  // namespace tracemill
