#include "views/call_tree.h"

#include <algorithm>
#include <utility>

namespace tracemill {

CallTree::CallTree(const StackTable& stacks, Labels& labels)
    : stacks_(stacks), node_of_stack_(stacks.size(), kRoot) {
  nodes_.Append({});
  for (uint32_t index = 1; index < stacks.size(); ++index) {
    const StackId stack{index};
    if (stacks.IsRoot(stack)) continue;
    NodeId node = node_of_stack_[Raw(stacks.parent(stack))];
    for (const Call& call : labels.CallsOf(stacks.frame(stack))) {
      const NodeId child = size();
      const NodeId sibling = std::exchange(nodes_[node].first_child, child);
      nodes_.Append({.parent = node, .next_sibling = sibling, .call = call});
      node = child;
    }
    node_of_stack_[index] = node;
  }
}

CallTree::Weights CallTree::Weigh(const Profile& profile, const Measure& measure,
                                  const std::vector<bool>& threads) const {
  Weights weights{.self = std::vector<int64_t>(size())};
  profile.ForEachWeight(measure, [&](StackId stack, int64_t weight) {
    if (!threads.empty() && !threads[Raw(stacks_.thread(stack))]) return;
    int64_t& self = weights.self[node_of_stack_[Raw(stack)]];
    self = AddWeights(self, weight);
  });
  weights.total = weights.self;
  for (NodeId node = size() - 1; node != kRoot; --node) {
    int64_t& total = weights.total[nodes_[node].parent];
    total = AddWeights(total, weights.total[node]);
  }
  return weights;
}

}  // namespace tracemill
