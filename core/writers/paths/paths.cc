#include "writers/paths/paths.h"

namespace tracemill {
namespace {

constexpr Problem kTruncated{
    .id = "profile.too-deep",
    .severity = Severity::kWarning,
    .text =
        "call paths of more than 4,096 frames end in a [truncated] frame, which has their totals",
    .remedy = "The page's flame graph and `tracemill top` take any depth."};

}  // namespace

void TruncateDeepPaths(Context& context, StackTable& stacks, std::span<Measure> measures) {
  const uint32_t size = stacks.size();
  std::vector<StackId> stand_ins;  // By stack.
  uint64_t count = 0;
  for (uint32_t index = 0; index < size; ++index) {
    const StackId stack{index};
    if (stacks.depth(stack) <= kMaxPathDepth) [[likely]]
      continue;
    stand_ins.resize(size);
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

std::vector<StackId> ListPaths(const StackTable& stacks, std::span<const Measure> measures) {
  // First the size of each stack's part of the list. Stack 0 is the parent of all roots.
  std::vector<uint32_t> places(stacks.size());
  for (uint32_t index = stacks.size() - 1; index > 0; --index) {
    bool is_listed = places[index] != 0;
    for (const Measure& measure : measures) is_listed |= measure.Of(StackId{index}) != 0;
    if (is_listed) places[Raw(stacks.parent(StackId{index}))] += ++places[index];
  }
  // Then, in its stead, where its next child goes.
  std::vector<StackId> paths(std::exchange(places[0], 0));
  for (uint32_t index = 1; index < stacks.size(); ++index) {
    if (places[index] == 0) continue;
    uint32_t& next = places[Raw(stacks.parent(StackId{index}))];
    paths[next] = StackId{index};
    next += std::exchange(places[index], next + 1);
  }
  return paths;
}

}  // namespace tracemill
