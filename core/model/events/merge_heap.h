#pragma once

#include <algorithm>
#include <vector>

#include "base/types.h"

namespace tracemill {

// Tells which of several ordered sources has the earliest event. The lower `order` wins a tie.
class MergeHeap {
 public:
  void Add(uint32_t source, Nanoseconds time, uint64_t order) {
    entries_.push_back({.time = time, .order = order, .source = source});
    std::ranges::push_heap(entries_, IsLater);
  }

  bool empty() const { return entries_.empty(); }
  uint32_t first() const { return entries_.front().source; }
  Nanoseconds first_time() const { return entries_.front().time; }

  // Gives the first source the time of its next event: half the work of a pop and a push.
  void MoveFirst(Nanoseconds time, uint64_t order) {
    const Entry moved{.time = time, .order = order, .source = first()};
    size_t at = 0;
    for (size_t child = 1; child < entries_.size(); child = (2 * at) + 1) {
      if (child + 1 < entries_.size())
        child += IsLater(entries_[child], entries_[child + 1]) ? 1 : 0;
      if (!IsLater(moved, entries_[child])) break;
      entries_[at] = entries_[child];
      at = child;
    }
    entries_[at] = moved;
  }

  void RemoveFirst() {
    std::ranges::pop_heap(entries_, IsLater);
    entries_.pop_back();
  }

 private:
  struct Entry {
    Nanoseconds time;
    uint64_t order;
    uint32_t source;
  };

  static bool IsLater(const Entry& a, const Entry& b) {
    if (a.time == b.time) [[unlikely]]
      return a.order > b.order;
    return a.time > b.time;
  }

  std::vector<Entry> entries_;
};

}  // namespace tracemill
