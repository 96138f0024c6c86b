#include "writers/paths/paths.h"

#include <algorithm>
#include <utility>

namespace tracemill {
namespace {

constexpr Problem kTruncated{
    .id = "profile.too-deep",
    .severity = Severity::kWarning,
    .text =
        "call paths of more than 4,096 frames end in a [truncated] frame, which has their totals",
    .remedy = "The page's flame graph and `tracemill top` take any depth."};

// An engine optimizes a function only between its calls, so the passes take a block at a time.
constexpr uint32_t kStacksPerCall = 1 << 12;

// Until a stack's turn, the lowest bit of its place says whether it has weight, and the others
// count its descendants. Then it is the size of the stack's part of the list.
[[gnu::noinline]] void SizeParts(const StackTable& stacks, uint32_t first, uint32_t end,
                                 std::span<uint32_t> places) {
  for (uint32_t index = end; index-- > first;) {
    if (places[index] == 0) continue;
    places[index] = (places[index] / 2) + 1;
    places[Raw(stacks.parent(StackId{index}))] += 2 * places[index];
  }
}

// A stack's size gives way to where its next child goes.
[[gnu::noinline]] void PlaceParts(const StackTable& stacks, uint32_t first, uint32_t end,
                                  std::span<uint32_t> places, std::span<StackId> order) {
  for (uint32_t index = first; index < end; ++index) {
    if (places[index] == 0) continue;
    uint32_t& next = places[Raw(stacks.parent(StackId{index}))];
    order[next] = StackId{index};
    next += std::exchange(places[index], next + 1);
  }
}

// Stack 0 is the parent of all roots.
std::vector<StackId> OrderStacks(const StackTable& stacks, const Profile& profile) {
  std::vector<uint32_t> places(stacks.size());
  profile.ForEachRow(
      [&](RowId row, StackId stack) { places[Raw(stack)] = profile.HasWeightIn(row) ? 1 : 0; });
  for (uint32_t end = stacks.size(); end > 1;) {
    const uint32_t first = end - std::min(end - 1, kStacksPerCall);
    SizeParts(stacks, first, std::exchange(end, first), places);
  }
  std::vector<StackId> order(std::exchange(places[0], 0) / 2);
  for (uint32_t first = 1; first < stacks.size(); first += kStacksPerCall) {
    PlaceParts(stacks, first, std::min(first + kStacksPerCall, stacks.size()), places, order);
  }
  return order;
}

}  // namespace

void TruncateDeepPaths(Context& context, StackTable& stacks, Profile& profile) {
  if (stacks.greatest_depth() <= kMaxPathDepth) return;
  const uint32_t size = stacks.size();
  std::vector<StackId> stand_ins(size);  // By stack.
  uint64_t count = 0;
  for (uint32_t index = 0; index < size; ++index) {
    const StackId stack{index};
    if (stacks.depth(stack) <= kMaxPathDepth) continue;
    const StackId parent = stacks.parent(stack);
    stand_ins[index] =
        stacks.depth(parent) > kMaxPathDepth
            ? stand_ins[Raw(parent)]
            : stacks.Child(stacks.parent(parent), context.model.FrameNamed("[truncated]"));
    const RowId row = profile.FindRow(stack);
    if (!profile.HasWeightIn(row)) continue;
    ++count;
    for (Measure& measure : profile.measures) {
      const auto weight = static_cast<uint64_t>(measure.Of(row));
      measure.Add(profile.RowOf(stand_ins[index]), weight);
      measure.Add(row, -weight);
    }
  }
  if (count > 0) context.diagnostics.Add(kTruncated, {.count = count});
}

PathList::PathList(const StackTable& stacks, const Profile& profile)
    : stacks_(stacks), profile_(profile), order_(OrderStacks(stacks, profile)) {}

// The stacks lie scattered over large tables. With no branch on what it loads, this loop lets the
// waits for memory overlap.
[[gnu::noinline]] std::span<const PathList::Path> PathList::Next() {
  const std::span paths = std::span(block_).first(std::min(kBlockSize, order_.size() - next_));
  const std::span stacks = std::span(order_).subspan(next_);
  for (size_t place = 0; place < paths.size(); ++place) {
    const StackId stack = stacks[place];
    paths[place] = {.stack = stack,
                    .frame = stacks_.frame(stack),
                    .depth = stacks_.depth(stack),
                    .row = profile_.FindRow(stack)};
  }
  next_ += paths.size();
  return paths;
}

}  // namespace tracemill
