#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/events/mark_table.h"

namespace tracemill {

// Slices nested deeper than this are left out.
inline constexpr size_t kMaxMarkDepth = size_t{1} << 16;

// An end mark to put back. Marks are numbered in the order that they are given.
struct LostEnd {
  uint64_t before = 0;  // The mark that it precedes.
  uint64_t begin = 0;   // The mark that it ends.
  Nanoseconds time{};
};

// Finds where end marks were lost.
//
// An end does not name its slice. Once one is lost, each later end closes the wrong slice, the
// outermost never ends, and all that the thread does next seems to happen inside it. So a thread
// that ends with slices open may have lost up to that many ends, and two things show where:
//  - an end whose level and tags are not the innermost slice's, but its parent's;
//  - a slice that holds later slices of its own name, though that name does not otherwise nest.
// Where every begin has an end, nothing is changed.
class LostEndFinder {
 public:
  // Takes begins and ends.
  void Add(const MarkOutline& mark, ThreadId thread, Nanoseconds time, uint64_t number);

  // In order.
  std::vector<LostEnd> Conclude() const;

 private:
  struct Slice {
    uint64_t begin = 0;
    uint64_t name = 0;  // Hashes.
    uint64_t tags = 0;
    uint32_t namesakes = 0;  // Its children of the same name that have ended.
    LostEnd end;             // Where it would have ended for them not to be its children.
  };
  struct Track {
    std::vector<Slice> open;
    uint64_t too_deep = 0;
    Nanoseconds last_time{};
    std::vector<LostEnd> by_tags;
    absl::flat_hash_map<uint64_t, std::vector<Slice>> ended_with_namesakes;  // By name.
  };

  void End(Track& track, uint64_t tags, Nanoseconds time, uint64_t number);
  static std::vector<LostEnd> Candidates(const Track& track);

  std::vector<Track> tracks_;  // By thread.
  size_t clues_ = 0;
};

}  // namespace tracemill
