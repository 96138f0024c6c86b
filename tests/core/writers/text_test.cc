#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/core/writers/written.h"
#include "writers/folded/folded_writer.h"
#include "writers/gecko/gecko_writer.h"

namespace tracemill {
namespace {

using std::string_view_literals::operator""sv;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kHostileName = "x;y\nz 9\0\x1b[2J\xff\"\\</script>"sv;

void AddHostileSample(Written& written) {
  Model& model = written.model;
  const Sample sample{
      .weight = 1,
      .stack = model.stacks.Child(model.stacks.Root(written.ThreadNamed(7, kHostileName)),
                                  model.FrameNamed(kHostileName))};
  written.plumbing->inlets().samples->OnSamples({&sample, 1});
}

TEST(Folded, HasOneLineForEachPathOfAllThreads) {
  Written folded(CreateFoldedWriter);
  folded.AddSamples("a;b@0 c@1 a@2 @3", folded.ui);
  folded.AddSamples("a;b@0", folded.ThreadNamed(8));
  EXPECT_EQ(folded.Finish(), "a 10\na;b 20\nc 10\n[no stack] 10\n");
}

TEST(Folded, CountsTheChosenMeasure) {
  Written calls(CreateFoldedWriter, {.measure = "calls"});
  calls.AddSlices("+a@0 -@5 +a@5 -@9", calls.ui);
  EXPECT_EQ(calls.Finish(), "a 2\n");

  Written wrong(CreateFoldedWriter, {.measure = "cals"});
  wrong.AddSlices("+a@0 -@5", wrong.ui);
  EXPECT_EQ(wrong.Finish().error().remedy, "Choose from: calls, wall.");
}

TEST(Folded, ANameForgesNoFrameOrLine) {
  Written folded(CreateFoldedWriter);
  AddHostileSample(folded);
  EXPECT_EQ(folded.Finish(), "x:y z 9  [2J\"\\</script> 1\n");
}

TEST(Folded, StopsAt4096FramesWithExactTotals) {
  Written folded(CreateFoldedWriter);
  std::string path = "f";
  for (int depth = 1; depth < 4095; ++depth) path += ";f";
  folded.AddSamples(absl::StrCat(path, ";g@0 ", path, ";g;h@1 ", path, ";i;j;k@2"), folded.ui);
  EXPECT_TRUE(folded.Finish() == absl::StrCat(path, ";g 10\n", path, ";[truncated] 20\n"));
  EXPECT_EQ(folded.context.diagnostics.Count("profile.too-deep"), 2U);
}

TEST(Gecko, HasTablesForEachThreadAndSamplesInTimeOrder) {
  Written gecko(CreateGeckoWriter);
  gecko.AddSamples("a;b@2000001 @2500000", gecko.ui);
  gecko.AddSamples("c@7", gecko.ThreadNamed(8));
  gecko.AddSamples("a;c@1000000", gecko.ThreadNamed(7, "renamed"));
  const std::string text = gecko.Finish().value();
  EXPECT_THAT(text, HasSubstr(R"({"tid":7,"pid":1,"name":"renamed")"));
  EXPECT_THAT(text, HasSubstr("[[1,1.000000,0],[2,2.000001,0],[null,2.500000,0]]"));
  EXPECT_THAT(text, HasSubstr("[[null,0,0],[0,1,0],[0,2,0]]"));
  EXPECT_THAT(text, HasSubstr(R"j(["a (in unknown)","c (in unknown)","b (in unknown)"])j"));
  EXPECT_THAT(text, HasSubstr("[[0,0.000007,0]]"));
}

TEST(Gecko, GivesEachTrackOfAThreadItsOwnStacks) {
  Written gecko(CreateGeckoWriter);
  const EventId other = gecko.model.events.Intern({gecko.model.strings.Intern("faults")});
  gecko.AddSamples("a;b@1", gecko.ui);
  gecko.AddSamples("c@2 a;b@3", gecko.ui, {.weight = 1, .event = other});
  const std::string text = gecko.Finish().value();
  EXPECT_THAT(text, HasSubstr("[[0,0.000002,0],[2,0.000003,0]]"));
  EXPECT_THAT(text, HasSubstr("[[null,0,0],[null,1,0],[1,2,0]]"));
}

TEST(Gecko, SortsAThreadThatWasSpilled) {
  for (const bool is_sorted : {true, false}) {
    Written gecko(CreateGeckoWriter);
    std::string wanted;
    for (uint64_t index = 0; index < 9000; ++index) {
      gecko.AddSamples(absl::StrCat("a@", (is_sorted ? index : 8999 - index) * 1'000'000),
                       gecko.ui);
      absl::StrAppend(&wanted, index == 0 ? "[" : ",", "[0,", index, ".000000,0]");
    }
    EXPECT_TRUE(gecko.Finish().value().contains(wanted + "]"));
  }
}

TEST(Gecko, LeavesOutShortRunsOfBrokenStacksOnlyWhenAsked) {
  const auto count_removed = [](Options options) {
    Written gecko(CreateGeckoWriter, std::move(options));
    gecko.context.summaries.back().system = "Android";
    gecko.AddSamples("x@0 x@1 x@2 __libc_init;a@3 x@4 x@5 x@6 x@7 __start_thread@8 x@9", gecko.ui);
    const std::vector<std::string> parts = absl::StrSplit(gecko.Finish().value(), ",0.0000");
    const uint64_t removed = gecko.context.diagnostics.Count("gecko.gaps-removed");
    EXPECT_EQ(parts.size() - 1 + removed, 10U);
    return removed;
  };
  EXPECT_EQ(count_removed({.remove_gaps = 3}), 4U);
  EXPECT_EQ(count_removed({}), 0U);
}

TEST(Gecko, GivesEachEventItsOwnTrack) {
  Written gecko(CreateGeckoWriter);
  const auto event = [&](std::string_view name) {
    return gecko.model.events.Intern({gecko.model.strings.Intern(name)});
  };
  gecko.AddSamples("wait@0", gecko.ui, {.event = event("sched:sched_switch"), .is_off_cpu = true});
  gecko.AddSamples("a@1", gecko.ui, {.event = event("cycles")});
  gecko.AddSamples("b@2 b@3", gecko.ui, {.event = event("cache-misses")});
  const std::string text = gecko.Finish().value();
  const size_t second = text.find(R"j("name":"ui (cache-misses)")j");
  ASSERT_NE(second, std::string::npos);
  EXPECT_THAT(text.substr(0, second), HasSubstr(R"j("name":"ui (cycles)")j"));
  EXPECT_THAT(text.substr(0, second), HasSubstr("[[0,0.000000,0],[1,0.000001,0]]"));
  EXPECT_THAT(text.substr(second), HasSubstr("[[0,0.000002,0],[0,0.000003,0]]"));
}

TEST(Gecko, CanShowCpusInPlaceOfThreads) {
  Written gecko(CreateGeckoWriter, {.percpu_samples = true});
  gecko.AddSamples("a@0", gecko.ui, {.cpu = 3});
  const std::string text = gecko.Finish().value();
  EXPECT_THAT(text, HasSubstr(R"({"tid":3,"pid":3,"name":"Cpu 3")"));
  EXPECT_THAT(text, HasSubstr(R"j(["ui tid 7 (in app pid 1)","a (in unknown)"])j"));
}

TEST(Gecko, ANameStaysInsideItsString) {
  Written gecko(CreateGeckoWriter);
  AddHostileSample(gecko);
  const std::string text = gecko.Finish().value();
  EXPECT_THAT(text, HasSubstr(R"("name":"x;y z 9  [2J\"\\<\/script>",)"));
  EXPECT_THAT(text, Not(HasSubstr("</script>")));
}

}  // namespace
}  // namespace tracemill
