#include "base/diagnostics.h"

#include <gtest/gtest.h>

#include <string>

namespace tracemill {
namespace {

constexpr Problem kLost{"test.lost", Severity::kWarning, "records were lost", "Record again."};

TEST(Diagnostics, AddsUpCountsAndKeepsTheFirstOffset) {
  Diagnostics diagnostics;
  diagnostics.SetFile("a.data");
  diagnostics.Add(kLost, {.count = 2, .at = FileOffset{0x40}});
  diagnostics.Add(kLost, {.count = 3, .at = FileOffset{0x80}});
  ASSERT_EQ(diagnostics.entries().size(), 1U);
  EXPECT_EQ(diagnostics.entries()[0].Describe(),
            "a.data: records were lost (5, the first at 0x40)");
}

TEST(Diagnostics, FoldsManyDetailsWithoutLosingTheirCounts) {
  Diagnostics diagnostics;
  for (int detail = 0; detail < 100; ++detail)
    diagnostics.Add(kLost, {.detail = std::to_string(detail)});
  EXPECT_EQ(diagnostics.entries().size(), Diagnostics::kMaxEntriesPerProblem + 1);
  EXPECT_EQ(diagnostics.entries().back().Describe(), "records were lost: others (80)");
  EXPECT_EQ(diagnostics.Count(kLost.id), 100U);
}

TEST(Diagnostics, KeepsADetailFromActingOnTheTerminal) {
  Diagnostics diagnostics;
  diagnostics.Add(kLost, {.count = 0, .detail = "a\n\x1b[2J"});
  EXPECT_EQ(diagnostics.entries()[0].Describe(), "records were lost: a  [2J");
}

}  // namespace
}  // namespace tracemill
