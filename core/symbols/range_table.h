#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tracemill {

// Values by address range. Ranges may overlap. Add them in any order, then Seal.
template <typename Value>
class RangeTable {
 public:
  struct Entry {
    uint64_t begin;
    uint64_t end;
    Value value;
    uint32_t serial;
    uint32_t enclosing;  // The nearest earlier entry that ends later.
  };

  void Add(uint64_t begin, uint64_t end, Value value) {
    entries_.push_back({begin, end, value, static_cast<uint32_t>(entries_.size()), kNone});
  }

  void Seal() {
    // Find walks backwards, so of those with one beginning, the one added first goes last.
    std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
      return a.begin != b.begin ? a.begin < b.begin : a.serial > b.serial;
    });
    for (uint32_t i = 0; i < entries_.size(); ++i) {
      uint32_t outer = i == 0 ? kNone : i - 1;
      while (outer != kNone && entries_[outer].end <= entries_[i].end) {
        outer = entries_[outer].enclosing;
      }
      entries_[i].enclosing = outer;
    }
  }

  // Of several that hold the address, the one that begins last; of those, the one added first.
  const Entry* Find(uint64_t address) const {
    const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::begin);
    if (after == entries_.begin()) return nullptr;
    auto index = static_cast<uint32_t>(after - entries_.begin() - 1);
    while (index != kNone && entries_[index].end <= address) index = entries_[index].enclosing;
    return index == kNone ? nullptr : &entries_[index];
  }

  std::span<const Entry> entries() const { return entries_; }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  std::vector<Entry> entries_;
};

}  // namespace tracemill
