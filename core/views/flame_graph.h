#pragma once

#include <span>
#include <vector>

#include "views/box.h"
#include "views/call_tree.h"

namespace tracemill {

struct FlameShape {
  bool is_inverted = false;  // Rows go from where the weight is to its callers.
  LabelId focus{};           // If set, the one function of the first row.

  bool operator==(const FlameShape&) const = default;
};

// A flame graph, heaviest first, whose axis is weight. Equal paths are merged only as they come
// into view, since a whole inverted tree takes the sum of all stacks' depths.
class FlameGraph {
 public:
  // All three must outlive it.
  FlameGraph(const CallTree& tree, const CallTree::Weights& weights, const Labels& labels,
             FlameShape shape);

  double total() const { return bars_.front().width; }
  uint32_t row_count() const { return row_count_; }

  // Appends what is on screen.
  void FindBoxes(const Span& span, RowRange rows, std::vector<Box>& boxes);

 private:
  // A node of the call tree, and the weight that it brings to a bar.
  struct Strand {
    CallTree::NodeId node;
    int64_t weight;
  };

  // Strands of one function on one path.
  struct Bar {
    double begin = 0;
    double width = 0;
    double self = 0;
    Call call;
    uint32_t first_strand = 0;
    uint32_t strand_count = 0;
    uint32_t first_child = 0;  // 0 until it is expanded.
    uint32_t child_count = 0;
  };

  void FindFirstStrands();
  void CountRows();
  void Expand(uint32_t bar);
  void AddChildren(uint32_t parent, uint32_t first_strand);

  const CallTree& tree_;
  const CallTree::Weights& weights_;
  const Labels& labels_;
  FlameShape shape_;
  uint32_t row_count_ = 0;
  std::vector<Bar> bars_;  // The first is above the first row, and holds everything.
  std::vector<Strand> strands_;
  std::vector<Strand> loose_;     // Those that AddChildren sorts into bars.
  std::vector<uint32_t> bar_of_;  // By call, while it does so.
};

}  // namespace tracemill
