#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "model/adapters/depth_limiter.h"
#include "model/adapters/measures.h"
#include "tests/core/support/made_input.h"
#include "tests/core/support/validity.h"

namespace tracemill {
namespace {

using testing::ElementsAre;
using testing::Field;
using Weights = std::map<std::string, int64_t>;

class Adapters : public testing::Test, public MadeInput {
 protected:
  Adapters() { Connect({.slices = &slices, .profile = &profile}); }

  std::string Timeline() {
    EXPECT_TRUE(Close());
    EXPECT_TRUE(slices.AreValid(model));
    EXPECT_TRUE(IsValid(model, profile));
    return Describe(slices.events);
  }

  EventId EventNamed(std::string_view name, bool is_counter = false) {
    return model.events.Intern({.name = model.strings.Intern(name), .is_counter = is_counter});
  }

  std::string_view LaneOf(const SliceEvent& event) {
    return model.strings[model.threads[event.thread].lane];
  }

  CheckedSlices slices;
  Profile profile;
  ThreadId ui = ThreadNamed(7);
};

TEST_F(Adapters, SamplesMergeOnlyWithinAThread) {
  AddSamples("a;b@0 a;b@10 a@20", ui);
  AddSamples("a;b@0", ThreadNamed(8));
  Timeline();
  EXPECT_EQ(Describe(profile, "cpu-clock_samples"),
            (Weights{{"7:a", 1}, {"7:a;b", 2}, {"8:a;b", 1}}));
  EXPECT_EQ(Describe(profile, "cpu-clock"), (Weights{{"7:a", 10}, {"7:a;b", 20}, {"8:a;b", 10}}));
  EXPECT_EQ(profile.measures[profile.default_measure].name, "cpu-clock");
}

TEST_F(Adapters, CountersHaveTotalsButNoSlices) {
  AddSamples("a@0", ui, {.weight = 99, .event = EventNamed("instructions", true)});
  AddSamples("b@0", ui);
  EXPECT_EQ(Timeline(), "+b@0 -@10");
  EXPECT_EQ(Describe(profile, "instructions_counter"), (Weights{{"7:a", 99}}));
  EXPECT_EQ(profile.measures[profile.default_measure].name, "cpu-clock");
}

TEST_F(Adapters, SamplesWithNoPeriodAreShownByCount) {
  AddSamples("a@0", ui, {});
  Timeline();
  EXPECT_EQ(profile.measures[profile.default_measure].name, "cpu-clock_samples");
}

TEST(Units, IgnoreAModifier) {
  EXPECT_EQ(UnitOfEvent("cpu-clock:u"), "nanoseconds");
  EXPECT_EQ(UnitOfEvent("instructions:k"), "instructions");
  EXPECT_EQ(UnitOfEvent("sched:sched_switch"), "count");
}

TEST_F(Adapters, EqualFramesJoinAndTheChartBreaksWhereTheThreadDidNotRun) {
  AddSamples("a;b@100 a;b@110 a;c@121 a;c@500", ui);
  EXPECT_EQ(Timeline(), "+a@100 +b@100 -@121 +c@121 -@131 -@131 +a@500 +c@500 -@510 -@510");
}

TEST_F(Adapters, AnEventThatIsNoClockGetsItsIntervalFromTheGaps) {
  AddSamples("a@100 a@120 a@140 a@160 a@900", ui, {.weight = 5000, .event = EventNamed("cycles")});
  EXPECT_EQ(Timeline(), "+a@100 -@180 +a@900 -@920");
}

TEST_F(Adapters, AnOffCpuSampleLastsAsLongAsTheThreadWaited) {
  AddSamples("a@0", ui);
  AddSamples("a@5", ui, {.weight = 300, .is_off_cpu = true});
  AddSamples("a@400", ui);
  EXPECT_EQ(Timeline(), "+a@0 +[off-cpu]@5 -@305 -@305 +a@400 -@410");
}

TEST_F(Adapters, AChartJoinsAddressesAndShowsInlinedFunctions) {
  const auto function = [&](std::string_view name) {
    return model.functions.Intern({.name = model.strings.Intern(name)});
  };
  const Frame frames[] = {
      {.address = RuntimeAddress{1}, .lines = {{function("outer"), 1}}},
      {.address = RuntimeAddress{2}, .lines = {{function("inner"), 9}, {function("outer"), 2}}}};
  Sample sample{.weight = 10, .event = EventNamed("cpu-clock")};
  for (const Frame& frame : frames) {
    sample.stack = model.stacks.Child(model.stacks.Root(ui), model.frames.Intern(frame));
    plumbing->inlets().samples->OnSamples({&sample, 1});
    sample.time = sample.time + 10;
  }
  EXPECT_EQ(Timeline(), "+outer@0 +inner@10 -@20 -@20");
}

TEST_F(Adapters, ASecondEventGetsALane) {
  AddSamples("a@0", ui);
  AddSamples("b@1", ui, {.weight = 10, .event = EventNamed("task-clock")});
  EXPECT_EQ(Timeline(), "+a@0 +b@1 -@10 -@11");
  EXPECT_EQ(LaneOf(slices.events[0]), "");
  EXPECT_EQ(LaneOf(slices.events[1]), "task-clock");
}

TEST_F(Adapters, SamplesBesideMarksGetALane) {
  context.summaries.back().streams = kEventStream;
  AddSamples("a@0", ui);
  Timeline();
  EXPECT_EQ(LaneOf(slices.events[0]), "cpu-clock");
}

TEST_F(Adapters, AnInputThatOverlapsAnEarlierOneGetsALane) {
  AddSlices("+a@0 -@10", ui);
  NextInput();
  AddSlices("+a@5 -@15", ui);
  NextInput();
  AddSlices("+a@10 -@30", ui);
  Timeline();
  EXPECT_EQ(LaneOf(slices.events[2]), "input 2");
  EXPECT_EQ(LaneOf(slices.events[4]), "");
  EXPECT_EQ(Describe(profile, "wall"), (Weights{{"7:a", 40}}));
}

TEST_F(Adapters, SlicesGiveCallsSelfTimeAndSelfEffort) {
  AddSlices("~a@10 +b@12 -@15 +b@15 -@16 -@20 +a@90 !@91", ui, {.effort = Effort::kInstructions});
  Timeline();
  EXPECT_EQ(Describe(profile, "calls"), (Weights{{"7:a", 1}, {"7:a;b", 2}}));
  EXPECT_EQ(Describe(profile, "wall"), (Weights{{"7:a", 7}, {"7:a;b", 4}}));
  EXPECT_EQ(Describe(profile, "instructions"), (Weights{{"7:a", 14}, {"7:a;b", 8}}));
  EXPECT_EQ(profile.measures[profile.default_measure].name, "wall");
}

TEST_F(Adapters, ACpuClockAloneIsNotCalledWall) {
  AddSlices("+a@0 -@4", ui, {.time_is_cpu = true});
  Timeline();
  EXPECT_THAT(profile.measures,
              ElementsAre(Field(&Measure::name, "calls"), Field(&Measure::name, "cpu")));
}

TEST_F(Adapters, ARenamedThreadKeepsItsOpenFrames) {
  const ThreadId renamed = ThreadNamed(7, "worker");
  AddSlices("+a@0", ui);
  AddSlices("+b@1 -@4 -@5", renamed);
  Timeline();
  EXPECT_EQ(profile.measures[1].Of(profile.FindRow(StackOf("a;b", renamed))), 3);
  EXPECT_EQ(Describe(profile, "calls"), (Weights{{"7:a", 1}, {"7:a;b", 1}}));
}

TEST_F(Adapters, LateParentsOpenAtTheStartOfTheirStretchOutermostFirst) {
  const SliceInfo info{.late_parents = true, .adoption_is_call = true};
  AddSlices("+c@5 -@6", ui, info);
  AddSlices("+x@1 -@2", ThreadNamed(8), info);
  AddSlices("^b@6 -@8 ^a@8 !@9 |@9 +d@20 -@21 ^e@21 !@22", ui, info);
  EXPECT_EQ(Timeline(), "+a@5 +b@5 +c@5 -@6 +x@1 -@2 -@8 !@9 +e@20 +d@20 -@21 !@22");
  EXPECT_FALSE(slices.info.late_parents);
  EXPECT_EQ(
      Describe(profile, "wall"),
      (Weights{{"7:a", 1}, {"7:a;b", 2}, {"7:a;b;c", 1}, {"7:e", 1}, {"7:e;d", 1}, {"8:x", 1}}));
}

TEST_F(Adapters, AStretchCanAdoptAfterManyOthersHave) {
  const SliceInfo info{.late_parents = true, .adoption_is_call = true};
  AddSlices("^c@0 -@1", ui, info);
  for (int time = 0; time < 3000; ++time) {
    AddSlices(absl::StrCat("^z@", time, " -@", time, " ^y@", time, " -@", time, " ^x@", time, " -@",
                           time, " |@", time),
              ThreadNamed(8), info);
  }
  AddSlices("^b@1 -@2 ^a@2 -@3", ui, info);
  Timeline();
  EXPECT_EQ(Describe(profile, "calls"), (Weights{{"7:a", 1},
                                                 {"7:a;b", 1},
                                                 {"7:a;b;c", 1},
                                                 {"8:x", 3000},
                                                 {"8:x;y", 3000},
                                                 {"8:x;y;z", 3000}}));
}

TEST_F(Adapters, AnAdoptedFrameNeedNotBeACall) {
  AddSlices("^a@3 -@8", ui, {.late_parents = true});
  EXPECT_EQ(Timeline(), "~a@3 -@8");
}

TEST_F(Adapters, HeldSlicesComeBackAsTheyWereWhateverTheirSteps) {
  std::mt19937_64 random(1);
  std::vector<SliceEvent> events;
  SliceEvent event;
  const FrameId frame = model.FrameNamed("a");
  const ThreadId other = ThreadNamed(8);
  for (int index = 0; index < 300'000; ++index) {
    if (index % 2 == 0) event.thread = random() % 4 == 0 ? other : ui;
    event.time = event.time + (random() >> (40 + (random() % 24)));
    event.effort += random() >> (42 + (random() % 22));
    event.frame = frame;
    event.action = index % 2 == 0 ? SliceAction::kEnter : SliceAction::kExit;
    events.push_back(event);
  }
  plumbing->inlets().slices->OnSlices({.late_parents = true}, events);
  ASSERT_TRUE(Close());
  const auto fields = [](const SliceEvent& one) {
    return std::tuple(one.time, one.effort, one.thread, one.frame, one.action);
  };
  EXPECT_TRUE(std::ranges::equal(slices.events, events, {}, fields, fields));
}

TEST(DepthLimit, KeepsTheOuter512LevelsAndCountsTheRest) {
  MadeInput input;
  CheckedSlices slices;
  DepthLimiter limiter(input.context, slices);
  input.Connect({.slices = &limiter});
  const ThreadId thread = input.ThreadNamed(7);
  for (int time = 0; time < 1200; ++time) {
    input.AddSlices(absl::StrCat(time < 600 ? "+a@" : "-@", time), thread);
  }
  ASSERT_TRUE(input.Close());
  EXPECT_TRUE(slices.AreValid(input.model));
  ASSERT_EQ(slices.events.size(), 1024U);
  EXPECT_EQ(input.Describe(std::span(slices.events).subspan(511, 2)), "+a@511 -@688");
  EXPECT_EQ(input.context.diagnostics.Count("timeline.too-deep"), 88U);
}

TEST(Stacks, AreFoundAgainAmongAnyNumberOfSiblings) {
  MadeInput input;
  std::mt19937 random(2);
  std::map<std::pair<StackId, FrameId>, StackId> known;
  std::vector<StackId> stacks{input.model.stacks.Root(input.ThreadNamed(7))};
  for (int step = 0; step < 30'000; ++step) {
    const StackId parent = stacks[random() % (1 + (random() % stacks.size())) / 8];
    const FrameId frame = input.model.FrameNamed(absl::StrCat(random() % 300));
    const StackId child = input.model.stacks.Child(parent, frame);
    const auto [entry, is_new] = known.try_emplace({parent, frame}, child);
    ASSERT_EQ(child, entry->second);
    if (is_new) stacks.push_back(child);
  }
  EXPECT_EQ(input.model.stacks.size(), known.size() + 2);
  EXPECT_TRUE(IsValid(input.model));
}

TEST(Validity, FindsSlicesThatBreakTheRules) {
  for (const std::string_view words : {"+a@0", "-@0", "+a@5 -@4", "+@0 -@1"}) {
    MadeInput input;
    CheckedSlices slices;
    input.Connect({.slices = &slices});
    input.AddSlices(words, input.ThreadNamed(7));
    EXPECT_FALSE(slices.AreValid(input.model)) << words;
  }
}

TEST(Validity, FindsAnIdThatIsNotInItsTable) {
  Model model;
  model.functions.Intern({.name = StringId{5}});
  EXPECT_FALSE(IsValid(model));
}

}  // namespace
}  // namespace tracemill
