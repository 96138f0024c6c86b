#include "readers/perf/map_table.h"

namespace tracemill::perf {

MapTable::Range MapTable::FindRange(RuntimeAddress address) const {
  const auto found = ranges_.upper_bound(address);
  return found != ranges_.end() && found->second.start <= address ? found->second : Range();
}

void MapTable::Add(const Map& map) {
  auto next = ranges_.upper_bound(map.start);
  Range left;
  if (next != ranges_.end() && next->second.start < map.start) {
    left = {next->second.start, map.start, next->second.map};
  }
  while (next != ranges_.end() && next->first <= map.limit) next = ranges_.erase(next);
  if (next != ranges_.end() && next->second.start < map.limit) next->second.start = map.limit;
  if (left.map != nullptr) ranges_[left.limit] = left;
  ranges_[map.limit] = {map.start, map.limit, &map};
}

}  // namespace tracemill::perf
