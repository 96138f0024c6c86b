#pragma once

#include <vector>

#include "views/call_tree.h"

namespace tracemill {

struct FunctionRow {
  LabelId label{};
  int64_t self = 0;
  int64_t total = 0;  // A recursive function counts once in each stack.
};

enum class FunctionColumn : uint8_t { kSelf, kTotal, kName };

// A row for each label, at the label's index. `threads` says by ThreadId which to count. If it is
// empty, all are.
std::vector<FunctionRow> SumFunctions(const StackTable& stacks, const Profile& profile,
                                      const Measure& measure, Labels& labels,
                                      const std::vector<bool>& threads = {});

// The rows that have weight: heaviest first, or names in ascending order.
std::vector<FunctionRow> RankFunctions(std::vector<FunctionRow> rows, FunctionColumn column,
                                       const Labels& labels);

// The functions next to one, heaviest first. A row's total is the weight of the stacks that hold
// that call, each stack counted once.
struct Neighbors {
  std::vector<FunctionRow> callers;
  std::vector<FunctionRow> callees;
};

Neighbors FindNeighbors(const CallTree& tree, const CallTree::Weights& weights,
                        const Labels& labels, LabelId function);

}  // namespace tracemill
