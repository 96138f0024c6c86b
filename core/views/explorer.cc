#include "views/explorer.h"

#include <algorithm>
#include <map>

namespace tracemill {
namespace {

ThreadKey KeyOf(const Thread& thread) { return {thread.pid, thread.tid}; }

}  // namespace

Explorer::Explorer(Model& model, const Profile& profile)
    : model_(model),
      profile_(profile),
      labels_(model),
      search_(labels_),
      tree_(model.stacks, labels_) {
  SetLens({.measure = profile.default_measure});
}

std::vector<ThreadTotals> Explorer::SumThreads() const {
  const size_t measure_count = profile_.measures.size();
  std::map<ThreadKey, ThreadTotals> by_key;
  std::vector<ThreadTotals*> by_thread;
  for (uint32_t index = 0; index < model_.threads.size(); ++index) {
    ThreadTotals& totals = by_key[KeyOf(model_.threads[ThreadId{index}])];
    totals = {.thread = ThreadId{index}, .weights = std::vector<int64_t>(measure_count)};
    by_thread.push_back(&totals);
  }
  for (size_t measure = 0; measure < measure_count; ++measure) {
    profile_.ForEachWeight(profile_.measures[measure], [&](StackId stack, int64_t weight) {
      int64_t& sum = by_thread[Raw(model_.stacks.thread(stack))]->weights[measure];
      sum = AddWeights(sum, weight);
    });
  }
  std::vector<ThreadTotals> threads;
  for (auto& [key, totals] : by_key) {
    const bool has_weight = std::ranges::any_of(totals.weights, [](int64_t w) { return w != 0; });
    if (has_weight) threads.push_back(std::move(totals));
  }
  return threads;
}

void Explorer::SetLens(const Lens& lens) {
  if (lens == lens_) return;
  lens_ = lens;
  flame_.reset();
  rows_.clear();
  ranked_by_.reset();

  threads_.clear();
  for (uint32_t index = 0; lens.thread && index < model_.threads.size(); ++index) {
    threads_.push_back(KeyOf(model_.threads[ThreadId{index}]) == lens.thread);
  }
  measure_ = lens.measure < profile_.measures.size() ? &profile_.measures[lens.measure] : &none_;
  weights_ = {};  // So that the old and the new are never held at once.
  weights_ = tree_.Weigh(profile_, *measure_, threads_);
}

FlameGraph& Explorer::Flame(FlameShape shape) {
  if (flame_ && shape == flame_shape_) return *flame_;
  flame_shape_ = shape;
  return flame_.emplace(tree_, weights_, labels_, shape);
}

FunctionRow Explorer::RowOf(LabelId label) {
  return Raw(label) < rows().size() ? rows()[Raw(label)] : FunctionRow{.label = label};
}

Neighbors Explorer::NeighborsOf(LabelId label) const {
  if (label == LabelId::kNone) return {};
  return FindNeighbors(tree_, weights_, labels_, label);
}

const std::vector<FunctionRow>& Explorer::Ranked(FunctionColumn column) {
  if (ranked_by_ != column) ranked_ = RankFunctions(rows(), column, labels_);
  ranked_by_ = column;
  return ranked_;
}

SearchTotals Explorer::SumMatches() {
  SearchTotals totals;
  if (search_.empty()) return totals;
  for (const FunctionRow& row : rows()) {
    if (row.total != 0 && search_.Matches(row.label)) ++totals.function_count;
  }
  std::vector<bool> is_within_match(tree_.size());
  for (CallTree::NodeId node = 1; node < tree_.size(); ++node) {
    if (is_within_match[tree_[node].parent] || search_.Matches(tree_[node].call.label)) {
      is_within_match[node] = true;
      totals.weight = AddWeights(totals.weight, weights_.self[node]);
    }
  }
  return totals;
}

const std::vector<FunctionRow>& Explorer::rows() {
  if (rows_.empty()) rows_ = SumFunctions(model_.stacks, profile_, *measure_, labels_, threads_);
  return rows_;
}

}  // namespace tracemill
