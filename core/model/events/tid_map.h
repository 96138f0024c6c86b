#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace tracemill {

// For a look-up by tid on every event. Tids lie close together, so their low bits nearly always
// find the entry, and the hash table is asked only when they do not.
template <typename Value>
class TidMap {
 public:
  struct Entry {
    int32_t tid;
    Value value;
  };

  // Valid until a new tid is added.
  Value& operator[](int32_t tid) {
    uint32_t& index = recent_[static_cast<uint32_t>(tid) % recent_.size()];
    if (index >= entries_.size() || entries_[index].tid != tid) [[unlikely]]
      index = FindOrAdd(tid);
    return entries_[index].value;
  }

  // In order of first sight.
  std::span<const Entry> entries() const { return entries_; }

 private:
  [[gnu::noinline]] uint32_t FindOrAdd(int32_t tid) {
    const auto [found, is_new] = indexes_.try_emplace(tid, static_cast<uint32_t>(entries_.size()));
    if (is_new) entries_.push_back({tid, Value()});
    return found->second;
  }

  std::array<uint32_t, 8192> recent_{};
  std::vector<Entry> entries_;
  absl::flat_hash_map<int32_t, uint32_t> indexes_;
};

}  // namespace tracemill
