#include "views/timeline_queries.h"

#include <algorithm>

namespace tracemill {
namespace {

using Entry = Timeline::Entry;
using Entries = std::span<const Entry>;

// A cluster of this many grains hides detail that the screen could show.
constexpr double kGrainsOfDetail = 2;

// One that is searched for, or else the longest of a few that are spread over all.
const Entry& PickStandout(Entries entries, Search& search) {
  if (!search.empty()) {
    for (const Entry& entry : entries) {
      if (search.Matches(entry.frame)) return entry;
    }
  }
  constexpr size_t kCandidates = 4;
  const Entry* best = entries.data();
  for (size_t index = 0; index < entries.size(); index += (entries.size() / kCandidates) + 1) {
    const Entry& entry = entries[index];
    if (entry.end - entry.begin > best->end - best->begin) best = &entry;
  }
  return *best;
}

// The first entries that satisfy `holds`, found in steps that double, since they are mostly few.
template <typename Holds>
Entries TakeWhile(Entries entries, Holds holds) {
  size_t bound = 1;
  while (bound < entries.size() && holds(entries[bound])) bound *= 2;
  const Entries rest = entries.first(std::min(bound, entries.size())).subspan(bound / 2);
  return {entries.begin(), std::ranges::partition_point(rest, holds)};
}

}  // namespace

bool FindTimelineBoxes(const Timeline& timeline, size_t track, const Span& span, RowRange rows,
                       Labels& labels, Search& search, std::vector<Box>& boxes) {
  if (track >= timeline.tracks().size()) return false;
  const std::vector<Timeline::Row>& all_rows = timeline.tracks()[track].rows;
  const auto since = [origin = timeline.first_time()](Nanoseconds time) {
    return static_cast<double>(time - origin);
  };
  bool is_coarse = false;
  for (uint32_t row = rows.first; row < all_rows.size() && row - rows.first < rows.count; ++row) {
    Entries rest = all_rows[row];
    rest = rest.subspan(
        TakeWhile(rest, [&](const Entry& e) { return since(e.end) < span.begin; }).size());
    while (!rest.empty() && since(rest.front().begin) <= span.end) {
      const double begin = since(rest.front().begin);
      Entries run =
          TakeWhile(rest, [&](const Entry& e) { return since(e.end) < begin + span.grain; });
      if (run.empty()) run = rest.first(1);
      rest = rest.subspan(run.size());

      const Box box{.begin = begin,
                    .end = since(run.back().end),
                    .row = row,
                    .call = labels.CallsOf(PickStandout(run, search).frame).back(),
                    .count = std::max(static_cast<uint32_t>(run.size()), run.front().count)};
      is_coarse = is_coarse || (box.count > 1 && box.end - begin > span.grain * kGrainsOfDetail);
      boxes.push_back(box);
    }
  }
  return is_coarse;
}

std::vector<float> MeasureActivity(const Timeline& timeline, std::span<const uint32_t> tracks,
                                   size_t count) {
  // An edge changes the rest of its own part, and all of the parts after it.
  std::vector<double> within(count + 1);
  std::vector<double> after(count + 1);
  const double scale =
      static_cast<double>(count) / std::max(1.0, static_cast<double>(timeline.duration()));
  const auto add_edge = [&](Nanoseconds time, double change) {
    const double place = static_cast<double>(time - timeline.first_time()) * scale;
    const size_t part = std::min(static_cast<size_t>(place), count);
    within[part] += change * (static_cast<double>(part) + 1 - place);
    after[part] += change;
  };
  for (const uint32_t track : tracks) {
    for (const Timeline::Row& row : timeline.tracks()[track].rows) {
      for (const Entry& entry : row) {
        add_edge(entry.begin, 1);
        add_edge(entry.end, -1);
      }
    }
  }
  std::vector<float> activity(count);
  double open = 0;
  for (size_t part = 0; part < count; ++part) {
    activity[part] = static_cast<float>(open + within[part]);
    open += after[part];
  }
  return activity;
}

std::optional<SlicePlace> FindNextSlice(const Timeline& timeline, std::span<const uint32_t> tracks,
                                        const SlicePlace& from, bool backward, Search& search) {
  std::optional<SlicePlace> best;
  const Nanoseconds origin = timeline.first_time();
  for (const uint32_t track : tracks) {
    const std::vector<Timeline::Row>& rows = timeline.tracks()[track].rows;
    for (uint32_t row = 0; row < rows.size(); ++row) {
      for (const Entry& entry : rows[row]) {
        const SlicePlace place{static_cast<double>(entry.begin - origin), track, row,
                               static_cast<double>(entry.end - origin)};
        const bool is_closer = backward ? place < from && (!best || place > *best)
                                        : place > from && (!best || place < *best);
        if (is_closer && search.Matches(entry.frame)) best = place;
      }
    }
  }
  return best;
}

}  // namespace tracemill
