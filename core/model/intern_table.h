#pragma once

#include <vector>

#include "absl/container/flat_hash_set.h"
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
    const Sought sought{static_cast<uint32_t>(absl::HashOf(value.Key())), &value, values_.data()};
    const auto add = [&](const auto& construct) {
      construct(Entry{sought.hash, static_cast<Id>(values_.size())});
      values_.push_back(value);
    };
    return entries_.lazy_emplace(sought, add)->id;
  }

  // Valid until the next Intern.
  const T& operator[](Id id) const { return values_[Raw(id)]; }
  // For changes that leave its Key() as it is.
  T& Amend(Id id) { return values_[Raw(id)]; }

  // By id.
  std::vector<T> TakeValues() && { return std::move(values_); }

  uint32_t size() const { return static_cast<uint32_t>(values_.size()); }

 private:
  // The set holds no copy of a value: there can be millions of frames.
  struct Entry {
    uint32_t hash;
    Id id;
  };
  struct Sought {
    uint32_t hash;
    const T* value;
    const T* values;
  };
  struct Hash {
    using is_transparent = void;
    size_t operator()(const auto& hashed) const { return hashed.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Entry& a, const Entry& b) const { return a.id == b.id; }
    bool operator()(const Entry& entry, const Sought& sought) const {
      return entry.hash == sought.hash && sought.values[Raw(entry.id)].Key() == sought.value->Key();
    }
  };

  std::vector<T> values_;
  absl::flat_hash_set<Entry, Hash, Equal> entries_;
};

}  // namespace tracemill
