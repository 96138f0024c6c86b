#include "views/hot_code.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

TEST(HotCode, RanksByInstructionsOrByPasses) {
  Model model;
  Labels labels(model);
  const FunctionId small = model.FunctionOf(model.FrameNamed("small"));
  const FunctionId large = model.FunctionOf(model.FrameNamed("large"));
  BranchCounts counts;
  counts.OnCounts({.binary = BinaryId{1},
                   .ranges = {{ElfAddress{0}, ElfAddress{4}, 10, 2, small},
                              {ElfAddress{8}, ElfAddress{8}, 5, 1, small},
                              {ElfAddress{16}, ElfAddress{92}, 3, 20, large}}});

  const HotBinary by_instructions = FindHotCode(counts, Heat::kInstructions, labels).at(0);
  EXPECT_EQ(by_instructions.heat, 85);
  EXPECT_EQ(labels.name(by_instructions.functions.at(0).label), "large");
  EXPECT_EQ(by_instructions.ranges.at(0).range.first, ElfAddress{16});

  const HotBinary by_passes = FindHotCode(counts, Heat::kPasses, labels).at(0);
  EXPECT_EQ(labels.name(by_passes.functions.at(0).label), "small");
  EXPECT_EQ(by_passes.functions.at(0).heat, 15);
}

}  // namespace
}  // namespace tracemill
