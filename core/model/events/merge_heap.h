#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "base/types.h"

namespace tracemill {

// Tells which of several ordered sources has the earliest event. The lower `order` wins a tie.
//
// It is a tournament, in which each node holds the earlier of its two children. Unlike a binary
// heap's, the path of a change is known beforehand, so no branch depends on the times.
class MergeHeap {
 public:
  // Sources are numbered from 0, and each is in the heap at most once.
  void Add(uint32_t source, Nanoseconds time, uint64_t order) {
    if (source >= orders_.size()) Widen(std::bit_ceil(source + 1));
    Set(source, time, order);
    ++size_;
  }

  bool empty() const { return size_ == 0; }
  uint32_t first() const { return nodes_[1].source; }
  Nanoseconds first_time() const { return nodes_[1].time; }

  // Gives the first source the time of its next event.
  void MoveFirst(Nanoseconds time, uint64_t order) { Set(first(), time, order); }

  void RemoveFirst() {
    Set(first(), Nanoseconds{kNever}, kNever);
    --size_;
  }

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  struct Node {
    Nanoseconds time{kNever};
    uint32_t source = 0;
  };

  void Set(uint32_t source, Nanoseconds time, uint64_t order) {
    orders_[source] = order;
    Node* const nodes = nodes_.data();
    for (size_t at = orders_.size() + source;; at /= 2) {
      nodes[at] = {time, source};
      if (at == 1) return;
      const Node rival = nodes[at ^ 1];
      if (rival.time == time) [[unlikely]] {
        if (orders_[rival.source] < orders_[source]) source = rival.source;
      } else {
        source = rival.time < time ? rival.source : source;
        time = std::min(rival.time, time);
      }
    }
  }

  void Widen(uint32_t width) {
    const std::vector<Node> old_nodes = std::exchange(nodes_, std::vector<Node>(2 * width));
    const std::vector<uint64_t> old_orders = std::exchange(orders_, std::vector(width, kNever));
    for (uint32_t source = 0; source < width; ++source) {
      const bool is_old = source < old_orders.size();
      Set(source, is_old ? old_nodes[old_orders.size() + source].time : Nanoseconds{kNever},
          is_old ? old_orders[source] : kNever);
    }
  }

  std::vector<Node> nodes_;       // From 1. The second half has the sources.
  std::vector<uint64_t> orders_;  // By source.
  size_t size_ = 0;
};

}  // namespace tracemill
