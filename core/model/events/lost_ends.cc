#include "model/events/lost_ends.h"

#include <algorithm>

namespace tracemill {
namespace {

// These bound the memory that recursive code takes.
constexpr size_t kMaxClues = 200'000;
constexpr size_t kMaxCluesOfAKind = 64;

// A slice that did end needs this many namesakes inside to be taken for a loop's lost turn.
constexpr uint32_t kLeastNamesakes = 3;

}  // namespace

void LostEndFinder::Add(const MarkOutline& mark, ThreadId thread, Nanoseconds time,
                        uint64_t number) {
  if (Raw(thread) >= tracks_.size()) tracks_.resize(Raw(thread) + 1);
  Track& track = tracks_[Raw(thread)];
  if (mark.kind == MarkKind::kEnd) {
    End(track, mark.tags, time, number);
  } else if (track.open.size() == kMaxMarkDepth) {
    ++track.too_deep;
  } else {
    if (!track.open.empty()) {
      Slice& parent = track.open.back();
      if (parent.name == mark.name && parent.namesakes == 0) {
        parent.end = {.before = number, .begin = parent.begin, .time = track.last_time};
      }
    }
    track.open.push_back({.begin = number, .name = mark.name, .tags = mark.tags});
  }
  track.last_time = time;
}

void LostEndFinder::End(Track& track, uint64_t tags, Nanoseconds time, uint64_t number) {
  if (track.too_deep > 0) {
    --track.too_deep;
    return;
  }
  if (track.open.empty()) return;
  const Slice slice = track.open.back();
  track.open.pop_back();
  if (slice.namesakes > 0 && clues_ < kMaxClues) {
    std::vector<Slice>& others = track.ended_with_namesakes[slice.name];
    if (others.size() < kMaxCluesOfAKind) {
      others.push_back(slice);
      ++clues_;
    }
  }
  if (track.open.empty()) {
    track.by_tags.clear();  // Everything has ended, so nothing was lost so far.
    return;
  }
  Slice& parent = track.open.back();
  if (parent.name == slice.name) ++parent.namesakes;
  if (parent.tags != slice.tags && parent.tags != 0 && track.by_tags.size() < kMaxCluesOfAKind &&
      tags == parent.tags) {
    track.by_tags.push_back({.before = number, .begin = slice.begin, .time = time});
  }
}

std::vector<LostEnd> LostEndFinder::Candidates(const Track& track) {
  const auto is_recursion = [&track](const std::vector<Slice>& ended) {
    return ended.size() > track.open.size() || ended.size() == kMaxCluesOfAKind ||
           std::ranges::any_of(ended, [&track](const Slice& slice) {
             return slice.namesakes < kLeastNamesakes || slice.begin < track.open.front().begin;
           });
  };
  std::vector<LostEnd> candidates = track.by_tags;
  for (const auto& [name, ended] : track.ended_with_namesakes) {
    if (is_recursion(ended)) continue;
    for (const Slice& slice : ended) candidates.push_back(slice.end);
  }
  for (const Slice& slice : track.open) {
    if (slice.namesakes == 0) continue;
    const auto ended = track.ended_with_namesakes.find(slice.name);
    if (ended == track.ended_with_namesakes.end() || !is_recursion(ended->second)) {
      candidates.push_back(slice.end);
    }
  }
  std::ranges::sort(candidates, {}, &LostEnd::before);
  return candidates;
}

std::vector<LostEnd> LostEndFinder::Conclude() const {
  std::vector<LostEnd> lost;
  for (const Track& track : tracks_) {
    if (track.open.empty()) continue;
    size_t taken = 0;
    for (const LostEnd& candidate : Candidates(track)) {
      // Each lost end accounts for one slice that never ended, and that began no later than its
      // own.
      if (taken == track.open.size() || track.open[taken].begin > candidate.begin) continue;
      lost.push_back(candidate);
      ++taken;
    }
  }
  std::ranges::sort(lost, {}, &LostEnd::before);
  return lost;
}

}  // namespace tracemill
