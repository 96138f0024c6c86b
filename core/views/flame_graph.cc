#include "views/flame_graph.h"

#include <algorithm>

namespace tracemill {
namespace {

using NodeId = CallTree::NodeId;
constexpr NodeId kRoot = CallTree::kRoot;

}  // namespace

FlameGraph::FlameGraph(const CallTree& tree, const CallTree::Weights& weights, const Labels& labels,
                       FlameShape shape)
    : tree_(tree), weights_(weights), labels_(labels), shape_(shape), bar_of_(labels.size()) {
  FindFirstStrands();
  CountRows();
  Bar all;
  for (const Strand& strand : loose_) all.width += static_cast<double>(strand.weight);
  bars_.push_back(all);
  strands_.resize(loose_.size());
  AddChildren(0, 0);
}

void FlameGraph::FindFirstStrands() {
  tree_.Walk(weights_, labels_.size(), [&](NodeId node, bool is_outermost) {
    int64_t weight = weights_.total[node];
    if (shape_.focus != LabelId::kNone) {
      if (tree_[node].call.label != shape_.focus || !is_outermost) return;
    } else if (shape_.is_inverted) {
      weight = weights_.self[node];
    } else if (tree_[node].parent != kRoot) {
      return;
    }
    if (weight > 0) loose_.push_back({node, weight});
  });
}

void FlameGraph::CountRows() {
  // By node: the rows from the first to that of the node, or 0 if it is not in the graph.
  std::vector<uint32_t> rows(tree_.size());
  if (!shape_.is_inverted) {
    for (const Strand& strand : loose_) rows[strand.node] = 1;
  }
  for (NodeId node = 1; node < tree_.size(); ++node) {
    const uint32_t above = rows[tree_[node].parent];
    if (shape_.is_inverted || (above > 0 && weights_.total[node] > 0)) rows[node] = above + 1;
    if (!shape_.is_inverted) row_count_ = std::max(row_count_, rows[node]);
  }
  for (const Strand& strand : loose_) row_count_ = std::max(row_count_, rows[strand.node]);
}

void FlameGraph::Expand(uint32_t bar) {
  loose_.clear();
  uint32_t first_strand = bars_[bar].first_strand;
  for (const Strand& strand : std::span(strands_).subspan(first_strand, bars_[bar].strand_count)) {
    const CallTree::Node& node = tree_[strand.node];
    if (shape_.is_inverted) {
      if (node.parent != kRoot) loose_.push_back({node.parent, strand.weight});
      continue;
    }
    for (NodeId child = node.first_child; child != kRoot; child = tree_[child].next_sibling) {
      if (weights_.total[child] > 0) loose_.push_back({child, weights_.total[child]});
    }
  }
  // Callers are never more than the strands that they replace, and take their place.
  if (!shape_.is_inverted) {
    first_strand = static_cast<uint32_t>(strands_.size());
    strands_.resize(strands_.size() + loose_.size());
  }
  AddChildren(bar, first_strand);
}

void FlameGraph::AddChildren(uint32_t parent, uint32_t first_strand) {
  const auto first_child = static_cast<uint32_t>(bars_.size());
  const bool has_self = !shape_.is_inverted || parent == 0;
  for (const Strand& strand : loose_) {
    const Call call = tree_[strand.node].call;
    uint32_t& index = bar_of_[Raw(call.label)];
    if (index < first_child) {
      index = static_cast<uint32_t>(bars_.size());
      bars_.push_back({.call = call});
    }
    Bar& bar = bars_[index];
    bar.width += static_cast<double>(strand.weight);
    if (has_self) bar.self += static_cast<double>(weights_.self[strand.node]);
    bar.call.is_inlined = bar.call.is_inlined && call.is_inlined;
    ++bar.strand_count;
  }

  const std::span<Bar> children = std::span(bars_).subspan(first_child);
  std::ranges::sort(children, [&](const Bar& a, const Bar& b) {
    return a.width == b.width ? labels_.IsBefore(a.call.label, b.call.label) : a.width > b.width;
  });
  double begin = bars_[parent].begin;
  for (uint32_t index = first_child; index < bars_.size(); ++index) {
    Bar& bar = bars_[index];
    bar_of_[Raw(bar.call.label)] = index;
    bar.begin = std::exchange(begin, begin + bar.width);
    bar.first_strand = first_strand;
    first_strand += std::exchange(bar.strand_count, 0);
  }
  for (const Strand& strand : loose_) {
    Bar& bar = bars_[bar_of_[Raw(tree_[strand.node].call.label)]];
    strands_[bar.first_strand + bar.strand_count++] = strand;
  }
  bars_[parent].first_child = first_child;
  bars_[parent].child_count = static_cast<uint32_t>(children.size());
}

void FlameGraph::FindBoxes(const Span& span, RowRange rows, std::vector<Box>& boxes) {
  const uint64_t end_row = uint64_t{rows.first} + rows.count;
  std::vector<uint32_t> parents{0};
  std::vector<uint32_t> shown;
  for (uint32_t row = 0; row < end_row && !parents.empty(); ++row) {
    for (const uint32_t parent : parents) {
      if (bars_[parent].first_child == 0) Expand(parent);
      const auto children =
          std::span(bars_).subspan(bars_[parent].first_child, bars_[parent].child_count);
      auto bar = std::ranges::partition_point(
          children, [&](const Bar& child) { return child.begin + child.width <= span.begin; });
      for (; bar != children.end() && bar->begin < span.end; ++bar) {
        // Widths descend, so after one narrow bar all are narrow.
        const bool is_narrow = bar->width < span.grain;
        const Bar& last = is_narrow ? children.back() : *bar;
        const Box box{.begin = bar->begin,
                      .end = last.begin + last.width,
                      .self = bar->self,
                      .row = row,
                      .call = bar->call,
                      .count = static_cast<uint32_t>(&last - &*bar) + 1};
        if (row >= rows.first) boxes.push_back(box);
        if (is_narrow) break;
        shown.push_back(static_cast<uint32_t>(&*bar - bars_.data()));
      }
    }
    parents.swap(shown);
    shown.clear();
  }
}

}  // namespace tracemill
