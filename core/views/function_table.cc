#include "views/function_table.h"

#include <algorithm>

#include "writers/paths/paths.h"

namespace tracemill {
namespace {

using NodeId = CallTree::NodeId;

std::vector<FunctionRow> EmptyRows(const Labels& labels) {
  std::vector<FunctionRow> rows(labels.size());
  for (uint32_t index = 0; index < rows.size(); ++index) rows[index].label = LabelId{index};
  return rows;
}

// A function's total is the weight that comes, depth first, while its outermost call is open.
class FunctionSums {
 public:
  FunctionSums(const StackTable& stacks, const Measure& measure, Labels& labels,
               const std::vector<bool>& threads)
      : stacks_(stacks), measure_(measure), labels_(labels), threads_(threads) {}

  [[gnu::noinline]] void Add(std::span<const PathList::Path> paths) {
    for (const PathList::Path& path : paths) {
      CloseFrom(path.depth);
      if (path.depth == 0) {
        is_counted_ = threads_.empty() || threads_[Raw(stacks_.thread(path.stack))];
      } else if (is_counted_) {
        Enter(path);
      }
    }
  }

  std::vector<FunctionRow> TakeRows() && {
    CloseFrom(0);
    sums_.resize(labels_.size());
    std::vector<FunctionRow> rows = EmptyRows(labels_);
    for (FunctionRow& row : rows) {
      row.self = static_cast<int64_t>(sums_[Raw(row.label)].self);
      row.total = static_cast<int64_t>(sums_[Raw(row.label)].total);
    }
    return rows;
  }

 private:
  struct Sum {
    uint64_t self = 0;
    uint64_t total = 0;
    uint32_t depth = 0;  // Of its open call; 0 if there is none.
    LabelId outer{};     // The one that was opened before it.
  };

  void Enter(const PathList::Path& path) {
    const std::span<const Call> calls = labels_.CallsOf(path.frame);
    if (sums_.size() < labels_.size()) [[unlikely]]
      sums_.resize(labels_.size());
    for (const Call& call : calls) {
      Sum& sum = sums_[Raw(call.label)];
      if (sum.depth != 0) continue;
      sum.total -= so_far_;
      sum.depth = path.depth;
      sum.outer = std::exchange(innermost_, call.label);
    }
    const auto weight = static_cast<uint64_t>(measure_.Of(path.row));
    sums_[Raw(calls.back().label)].self += weight;
    so_far_ += weight;
  }

  void CloseFrom(uint32_t depth) {
    while (innermost_ != LabelId::kNone && sums_[Raw(innermost_)].depth >= depth) {
      Sum& sum = sums_[Raw(innermost_)];
      sum.total += so_far_;
      sum.depth = 0;
      innermost_ = sum.outer;
    }
  }

  const StackTable& stacks_;
  const Measure& measure_;
  Labels& labels_;
  const std::vector<bool>& threads_;
  bool is_counted_ = true;
  uint64_t so_far_ = 0;
  LabelId innermost_{};
  std::vector<Sum> sums_;  // By label.
};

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

std::vector<FunctionRow> SumFunctions(const StackTable& stacks, const Profile& profile,
                                      const Measure& measure, Labels& labels,
                                      const std::vector<bool>& threads) {
  FunctionSums sums(stacks, measure, labels, threads);
  for (PathList paths(stacks, profile);;) {
    const std::span<const PathList::Path> some = paths.Next();
    if (some.empty()) return std::move(sums).TakeRows();
    sums.Add(some);
  }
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
