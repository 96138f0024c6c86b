#pragma once

#include <vector>

#include "base/paged_vector.h"
#include "model/profile.h"
#include "views/labels.h"

namespace tracemill {

// The model's stacks as one tree of labels, with a node for each inlined call too. Equal paths are
// not merged: the views do that for the part that they show. A parent precedes its children.
class CallTree {
 public:
  using NodeId = uint32_t;
  static constexpr NodeId kRoot = 0;  // It is nobody's child, so it also ends a list of children.

  struct Node {
    NodeId parent = kRoot;
    NodeId first_child = kRoot;
    NodeId next_sibling = kRoot;
    Call call;
  };

  // One measure, by node.
  struct Weights {
    std::vector<int64_t> self;
    std::vector<int64_t> total;
  };

  CallTree(const StackTable& stacks, Labels& labels);

  // `threads` says by ThreadId which to count. If it is empty, all are.
  Weights Weigh(const Profile& profile, const Measure& measure,
                const std::vector<bool>& threads = {}) const;

  const Node& operator[](NodeId node) const { return nodes_[node]; }
  uint32_t size() const { return nodes_.size(); }

  // Visits the nodes that have weight, depth first. `visit(node, is_outermost)` is told whether the
  // node has no ancestor with its label: only those add to a function's total.
  template <typename Visit>
  void Walk(const Weights& weights, uint32_t label_count, Visit visit) const {
    std::vector<uint32_t> open(label_count);
    for (NodeId node = nodes_[kRoot].first_child; node != kRoot;) {
      const bool is_outermost = open[Raw(nodes_[node].call.label)]++ == 0;
      const bool has_weight = weights.total[node] != 0 || weights.self[node] != 0;
      if (has_weight) visit(node, is_outermost);
      if (has_weight && nodes_[node].first_child != kRoot) {
        node = nodes_[node].first_child;
        continue;
      }
      for (; node != kRoot; node = nodes_[node].parent) {
        --open[Raw(nodes_[node].call.label)];
        if (nodes_[node].next_sibling != kRoot) break;
      }
      node = nodes_[node].next_sibling;
    }
  }

 private:
  const StackTable& stacks_;
  PagedVector<Node> nodes_;
  std::vector<NodeId> node_of_stack_;
};

}  // namespace tracemill
