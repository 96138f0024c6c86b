#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/scan.h"

namespace tracemill {

struct TextHash {
  using is_transparent = void;

  size_t operator()(std::string_view text) const {
    uint64_t hash = text.size();
    scan::Cover<uint64_t>(text.size(), [&]<typename Piece>(Piece, size_t at) {
      hash = (hash ^ LoadUnchecked<Piece>(text.data() + at)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    });
    return absl::HashOf(hash);
  }
};

struct TextEqual {
  using is_transparent = void;

  bool operator()(std::string_view a, std::string_view b) const { return scan::Equal(a, b); }
};

// For a look-up on every event. It hashes eight bytes at a time, which Abseil does not in wasm.
template <typename Value>
using TextMap = absl::flat_hash_map<std::string, Value, TextHash, TextEqual>;

}  // namespace tracemill
