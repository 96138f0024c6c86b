#include "views/function_table.h"

#include <algorithm>

namespace tracemill {
namespace {

using NodeId = CallTree::NodeId;

std::vector<FunctionRow> EmptyRows(const Labels& labels) {
  std::vector<FunctionRow> rows(labels.size());
  for (uint32_t index = 0; index < rows.size(); ++index) rows[index].label = LabelId{index};
  return rows;
}

// Sums calls by the function at their other end, leaving out those inside an equal call.
class CallSums {
 public:
  explicit CallSums(const Labels& labels) : rows_(EmptyRows(labels)), last_(labels.size()) {}

  // Calls come depth first, so only the last one that was counted can hold this one.
  template <typename IsOpen>
  void Add(LabelId other, NodeId call, int64_t weight, IsOpen is_open) {
    NodeId& last = last_[Raw(other)];
    if (last != CallTree::kRoot && is_open(last)) return;
    last = call;
    rows_[Raw(other)].total = AddWeights(rows_[Raw(other)].total, weight);
  }

  std::vector<FunctionRow> Ranked(const Labels& labels) && {
    return RankFunctions(std::move(rows_), FunctionColumn::kTotal, labels);
  }

 private:
  std::vector<FunctionRow> rows_;
  std::vector<NodeId> last_;
};

}  // namespace

std::vector<FunctionRow> SumFunctions(const CallTree& tree, const CallTree::Weights& weights,
                                      const Labels& labels) {
  std::vector<FunctionRow> rows = EmptyRows(labels);
  tree.Walk(weights, labels.size(), [&](NodeId node, bool is_outermost) {
    FunctionRow& row = rows[Raw(tree[node].call.label)];
    row.self = AddWeights(row.self, weights.self[node]);
    if (is_outermost) row.total = AddWeights(row.total, weights.total[node]);
  });
  return rows;
}

std::vector<FunctionRow> RankFunctions(std::vector<FunctionRow> rows, FunctionColumn column,
                                       const Labels& labels) {
  std::erase_if(rows, [](const FunctionRow& row) { return row.self == 0 && row.total == 0; });
  const auto weight = [column](const FunctionRow& row) -> std::pair<int64_t, int64_t> {
    if (column == FunctionColumn::kName) return {};
    if (column == FunctionColumn::kSelf) return {row.self, row.total};
    return {row.total, row.self};
  };
  std::ranges::sort(rows, [&](const FunctionRow& a, const FunctionRow& b) {
    return weight(a) == weight(b) ? labels.IsBefore(a.label, b.label) : weight(a) > weight(b);
  });
  return rows;
}

Neighbors FindNeighbors(const CallTree& tree, const CallTree::Weights& weights,
                        const Labels& labels, LabelId function) {
  CallSums callers(labels);
  CallSums callees(labels);
  std::vector<NodeId> path;  // The visited node's ancestors, whose ids ascend.
  const auto is_open = [&](NodeId node) { return std::ranges::binary_search(path, node); };
  tree.Walk(weights, labels.size(), [&](NodeId node, bool /*is_outermost*/) {
    const NodeId parent = tree[node].parent;
    while (!path.empty() && path.back() != parent) path.pop_back();
    const LabelId caller = tree[parent].call.label;
    const LabelId callee = tree[node].call.label;
    if (callee == function && parent != CallTree::kRoot) {
      callers.Add(caller, node, weights.total[node], is_open);
    }
    if (caller == function) callees.Add(callee, node, weights.total[node], is_open);
    path.push_back(node);
  });
  return {std::move(callers).Ranked(labels), std::move(callees).Ranked(labels)};
}

}  // namespace tracemill
