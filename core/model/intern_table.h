#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/types.h"

namespace tracemill {

// Gives equal values one id, in order of first sight. Id 0 is the value `none`.
// T has a Key() that returns its fields as a tuple.
template <typename Id, typename T>
class InternTable {
 public:
  InternTable() : InternTable(T{}) {}
  explicit InternTable(const T& none) { Intern(none); }

  Id Intern(const T& value) {
    const auto [entry, is_new] = ids_.try_emplace(value, static_cast<Id>(values_.size()));
    if (is_new) values_.push_back(value);
    return entry->second;
  }

  // Valid until the next Intern.
  const T& operator[](Id id) const { return values_[Raw(id)]; }
  uint32_t size() const { return static_cast<uint32_t>(values_.size()); }

 private:
  struct KeyHash {
    size_t operator()(const T& value) const { return absl::HashOf(value.Key()); }
  };
  struct KeyEqual {
    bool operator()(const T& a, const T& b) const { return a.Key() == b.Key(); }
  };

  std::vector<T> values_;
  absl::flat_hash_map<T, Id, KeyHash, KeyEqual> ids_;
};

}  // namespace tracemill
