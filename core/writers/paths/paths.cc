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

std::vector<StackId> OrderStacks(const StackTable& stacks, std::span<const Measure> measures) {
  // First the size of each stack's part of the list. Stack 0 is the parent of all roots. Until a
  // stack's turn, its lowest bit says whether it has weight and the others count its descendants.
  std::vector<uint32_t> room(stacks.size());
  const std::span places(room);
  for (const Measure& measure : measures) {
    const std::span self =
        std::span(measure.self).first(std::min(measure.self.size(), room.size()));
    for (size_t index = 0; index < self.size(); ++index) places[index] |= self[index] != 0 ? 1 : 0;
  }
  for (uint32_t index = stacks.size() - 1; index > 0; --index) {
    if (places[index] == 0) continue;
    places[index] = (places[index] / 2) + 1;
    places[Raw(stacks.parent(StackId{index}))] += 2 * places[index];
  }
  // Then, in its stead, where its next child goes.
  std::vector<StackId> order(std::exchange(places[0], 0) / 2);
  for (uint32_t index = 1; index < places.size(); ++index) {
    if (places[index] == 0) continue;
    uint32_t& next = places[Raw(stacks.parent(StackId{index}))];
    order[next] = StackId{index};
    next += std::exchange(places[index], next + 1);
  }
  return order;
}

}  // namespace

void TruncateDeepPaths(Context& context, StackTable& stacks, std::span<Measure> measures) {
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
    bool has_weight = false;
    for (Measure& measure : measures) {
      if (measure.Of(stack) == 0) continue;
      has_weight = true;
      measure.Add(stand_ins[index], static_cast<uint64_t>(std::exchange(measure.self[index], 0)));
    }
    count += has_weight ? 1 : 0;
  }
  if (count > 0) context.diagnostics.Add(kTruncated, {.count = count});
}

PathList::PathList(const StackTable& stacks, std::span<const Measure> measures)
    : stacks_(stacks),
      measures_(measures),
      order_(OrderStacks(stacks, measures)),
      weights_(kBlockSize * measures.size()) {}

// The stacks lie scattered over large tables. With no branch on what they load, these loops let
// the waits for memory overlap.
std::span<const PathList::Path> PathList::Next() {
  const std::span paths = std::span(block_).first(std::min(kBlockSize, order_.size() - next_));
  for (size_t place = 0; place < paths.size(); ++place) {
    const StackId stack = order_[next_ + place];
    paths[place] = {.stack = stack, .frame = stacks_.frame(stack), .depth = stacks_.depth(stack)};
  }
  const size_t stride = measures_.size();
  for (size_t column = 0; column < stride; ++column) {
    const std::span self(measures_[column].self);
    const std::span weights(weights_);
    for (size_t place = 0; place < paths.size(); ++place) {
      const uint32_t index = Raw(paths[place].stack);
      const int64_t weight = index < self.size() ? self[index] : 0;
      weights[(place * stride) + column] = weight;
      paths[place].has_weight |= weight != 0;
    }
  }
  next_ += paths.size();
  return paths;
}

}  // namespace tracemill
