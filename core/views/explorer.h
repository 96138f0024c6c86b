#pragma once

#include <compare>
#include <optional>
#include <string_view>
#include <vector>

#include "views/flame_graph.h"
#include "views/function_table.h"
#include "views/search.h"

namespace tracemill {

// A thread under any of its names.
struct ThreadKey {
  int32_t pid = 0;
  int32_t tid = 0;

  auto operator<=>(const ThreadKey&) const = default;
};

struct ThreadTotals {
  ThreadId thread{};             // Under its last name.
  std::vector<int64_t> weights;  // By measure.
};

// What of a profile is looked at.
struct Lens {
  size_t measure = 0;
  std::optional<ThreadKey> thread;

  bool operator==(const Lens&) const = default;
};

struct SearchTotals {
  uint32_t function_count = 0;
  int64_t weight = 0;  // Of the stacks that hold a match.
};

// Answers questions about one profile, and keeps what it worked out for the last lens.
class Explorer {
 public:
  // Both must outlive it, and be complete.
  Explorer(Model& model, const Profile& profile);

  Labels& labels() { return labels_; }
  Search& search() { return search_; }

  // Those that have weight, by process and thread id.
  std::vector<ThreadTotals> SumThreads() const;

  // A measure that the profile lacks has no weight.
  void SetLens(const Lens& lens);

  int64_t total() const { return weights_.total[CallTree::kRoot]; }
  FlameGraph& Flame(FlameShape shape);
  FunctionRow RowOf(LabelId label);
  Neighbors NeighborsOf(LabelId label) const;
  const std::vector<FunctionRow>& Ranked(FunctionColumn column);
  SearchTotals SumMatches();

 private:
  const std::vector<FunctionRow>& rows();

  Model& model_;
  const Profile& profile_;
  Labels labels_;
  Search search_;
  CallTree tree_;

  std::optional<Lens> lens_;
  Measure none_;
  const Measure* measure_ = &none_;
  std::vector<bool> threads_;  // By ThreadId, those in the lens; empty for all.
  CallTree::Weights weights_;
  std::vector<FunctionRow> rows_;  // Empty until they are asked for.
  std::optional<FunctionColumn> ranked_by_;
  std::vector<FunctionRow> ranked_;
  FlameShape flame_shape_;
  std::optional<FlameGraph> flame_;
};

}  // namespace tracemill
