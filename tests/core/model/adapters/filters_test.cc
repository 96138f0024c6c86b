#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "model/adapters/slice_actions.h"
#include "model/branches/branch_counts.h"
#include "model/filters/selection.h"
#include "tests/core/support/made_input.h"
#include "tests/core/support/validity.h"

namespace tracemill {
namespace {

using testing::HasSubstr;
using Weights = std::map<std::string, int64_t>;

struct Filtered : MadeInput {
  explicit Filtered(Options options) : MadeInput(std::move(options)) {
    Connect({.slices = &slices, .profile = &profile});
  }

  Weights Totals(std::string_view measure) {
    if (!std::exchange(is_closed, true)) EXPECT_TRUE(Close());
    EXPECT_TRUE(slices.AreValid(model));
    EXPECT_TRUE(IsValid(model, profile));
    return Describe(profile, measure);
  }

  std::string Timeline() {
    Totals("");
    return Describe(slices.events);
  }

  CheckedSlices slices;
  Profile profile;
  bool is_closed = false;
};

// Threads 7, 8 and 9 on CPUs 0, 1 and 2.
Weights CountSamples(Options options) {
  Filtered run(std::move(options));
  run.AddSamples("a;b;c@10 a;b@20", run.ThreadNamed(7, "ui"), {.weight = 10, .cpu = 0});
  run.AddSamples("a@30", run.ThreadNamed(8, "pool-1"), {.weight = 10, .cpu = 1});
  run.AddSamples("a@40", run.ThreadNamed(9, "pool-2"), {.weight = 10, .cpu = 2});
  return run.Totals("cpu-clock_samples");
}

std::string FilterSlices(std::string_view words, Options options) {
  Filtered run(std::move(options));
  run.AddSlices(words, run.ThreadNamed(7));
  return run.Timeline();
}

Error Refusal(Options options) {
  MadeInput input(std::move(options));
  const auto connected = Plumbing::Connect(input.context, {});
  EXPECT_TRUE(!connected && connected.error().kind == ErrorKind::kUsage);
  return connected ? Error{} : connected.error();
}

TEST(SampleFilters, ChooseByCpuIdAndName) {
  const Weights pool{{"8:a", 1}, {"9:a", 1}};
  EXPECT_EQ(CountSamples({.cpus = {"1-2,6"}}), pool);
  EXPECT_EQ(CountSamples({.include_pids = {"1"}, .include_tids = {"8", "9"}}), pool);
  EXPECT_EQ(CountSamples({.exclude_tids = {"7"}}), pool);
  EXPECT_EQ(CountSamples({.include_process_names = {"pp"}, .include_thread_names = {R"(l-\d)"}}),
            pool);
  EXPECT_EQ(CountSamples({.exclude_thread_names = {"^u"}}), pool);
}

TEST(SampleFilters, KeepTheBeginOfARangeAndNotItsEnd) {
  EXPECT_EQ(CountSamples({.begin_ns = 20, .end_ns = 40}), (Weights{{"7:a;b", 1}, {"8:a", 1}}));
}

TEST(SampleFilters, ThatLeaveNothingAreAnError) {
  for (const Options& options :
       {Options{.exclude_pids = {"1"}}, Options{.exclude_process_names = {"app"}},
        Options{.dsos = {"none.so"}}, Options{.remove_methods = {"."}}}) {
    Filtered run(options);
    run.AddSamples("a@0", run.ThreadNamed(7));
    const Status status = run.Close();
    ASSERT_FALSE(status);
    EXPECT_EQ(status.error().kind, ErrorKind::kEmpty);
  }
}

TEST(FilterFile, ReadsTheSameHoweverItWasSaved) {
  const Weights wanted{{"7:a;b", 1}, {"9:a", 1}};
  for (const std::string_view text : {
           "GLOBAL_BEGIN 15\nTHREAD_BEGIN 7 0\nTHREAD_END 7 21\nTHREAD_BEGIN 9 40",
           "\xEF\xBB\xBFGLOBAL_BEGIN 15 \r\n\r\nTHREAD_BEGIN 7 0\r\nTHREAD_END\t7 "
           "21\r\nTHREAD_BEGIN 9 40\r\n",
           "$ adb shell cat filter\n* daemon started\nCLOCK monotonic\nGLOBAL_END 3\nGLOBAL_BEGIN "
           "15\n"
           "GLOBAL_BEGIN 99\nTHREAD_BEGIN 7 0\nTHREAD_END 7 21\nTHREAD_BEGIN 9 40\n",
       }) {
    EXPECT_EQ(CountSamples({.filter_file = std::string(text)}), wanted) << text;
  }
}

TEST(FilterFile, NamesTheLineThatIsWrong) {
  EXPECT_THAT(Refusal({.filter_file = "GLOBAL_BEGIN 5\n\nGLOBAL_END 5"}).message,
              HasSubstr("line 3"));
  EXPECT_THAT(Refusal({.filter_file = "PROCESS_BEGIN 5"}).message, HasSubstr("line 1"));
  EXPECT_THAT(Refusal({.filter_file = "hello"}).message, HasSubstr("no rule"));
}

TEST(FilterFile, MustBeOfTheRecordingsClock) {
  MadeInput input({.filter_file = "CLOCK realtime\nGLOBAL_BEGIN 1"});
  const Selection selection = *Selection::From(input.context);
  EXPECT_TRUE(selection.CheckClock({.clock = "realtime"}));
  EXPECT_FALSE(selection.CheckClock({.clock = "monotonic"}));
}

TEST(WrongFilters, AreUsageErrorsThatNameTheOption) {
  EXPECT_THAT(Refusal({.cpus = {"3-1"}}).message, HasSubstr("--cpu"));
  EXPECT_THAT(Refusal({.remove_methods = {"operator("}}).message, HasSubstr("--remove-method"));
  EXPECT_THAT(Refusal({.max_depth = 0}).message, HasSubstr("--max-depth"));
  EXPECT_THAT(Refusal({.begin_ns = 5, .end_ns = 5}).message, HasSubstr("time range"));
}

TEST(IdleFilters, AreWarnedOf) {
  Filtered run({.cpus = {"1"}, .begin_ns = 1});
  run.AddSlices("+a@0 -@5", run.ThreadNamed(7));
  run.Timeline();
  ASSERT_EQ(run.context.diagnostics.entries().size(), 1U);
  EXPECT_EQ(run.context.diagnostics.entries()[0].detail, "--cpu");
}

TEST(IdleFilters, AreWarnedOfForBranchData) {
  const auto idle_on = [](StreamKinds streams) {
    BranchCounts counts;
    MadeInput input({.include_pids = {"1"}, .begin_ns = 1, .max_depth = 2});
    input.Connect({.branches = &counts});
    input.context.summaries.back().streams = streams;
    EXPECT_TRUE(input.Close());
    std::string options;
    for (const Diagnostic& entry : input.context.diagnostics.entries())
      options += entry.detail + " ";
    return options;
  };
  EXPECT_EQ(idle_on(kBranchStream | kSampleStream), "--max-depth ");
  EXPECT_EQ(idle_on(kBranchStream | kSliceStream), "--begin-ns --max-depth ");
  EXPECT_EQ(idle_on(kBranchStream), "--pid --begin-ns --max-depth ");
}

TEST(StackOptions, MaxChainLengthKeepsTheNearestCallers) {
  EXPECT_EQ(CountSamples({.include_tids = {"7"}, .max_chain_length = 1}),
            (Weights{{"7:b;c", 1}, {"7:a;b", 1}}));
  EXPECT_EQ(CountSamples({.include_tids = {"7"}, .max_chain_length = 0}),
            (Weights{{"7:c", 1}, {"7:b", 1}}));
}

TEST(StackOptions, MaxDepthKeepsTheOutermostFrames) {
  EXPECT_EQ(CountSamples({.include_tids = {"7"}, .max_depth = 2}), (Weights{{"7:a;b", 2}}));
}

TEST(StackOptions, RemovingAMethodDropsTheSamplesLeftEmpty) {
  EXPECT_EQ(CountSamples({.remove_methods = {"^a$"}}), (Weights{{"7:b;c", 1}, {"7:b", 1}}));
}

TEST(StackOptions, AggregatedThreadsTakeThePatternAndTheFirstOnesIds) {
  EXPECT_EQ(CountSamples({.max_depth = 1,
                          .aggregate_threads = {"u", "pool-.*"},
                          .tag_roots = {"thread_comm", "comm"}}),
            (Weights{{"7:process:app;thread:ui;a", 2}, {"8:process:app;thread:pool-.*;a", 2}}));
}

TEST(StackOptions, AggregatedThreadsStayApartOnATimeline) {
  Filtered run({.aggregate_threads = {".*"}, .tag_roots = {"comm"}});
  run.AddSamples("a@0", run.ThreadNamed(7));
  run.AddSamples("b@1", run.ThreadNamed(8));
  EXPECT_EQ(run.Timeline(), "+a@0 +b@1 -@10 -@11");
}

TEST(StackOptions, DsoChoosesWholeStacksByTheirInnermostFrame) {
  for (const std::string dso : {"/lib/grain.so", "grain.so"}) {
    Filtered run({.dsos = {dso}});
    Model& model = run.model;
    const BinaryId binary = model.binaries.Intern({.path = model.strings.Intern("/lib/grain.so")});
    const FrameId frame =
        model.frames.Intern({.mapping = model.mappings.Intern({.binary = binary})});
    const StackId inside = model.stacks.Child(run.StackOf("main", run.ThreadNamed(7)), frame);
    const size_t index = run.profile.MeasureNamed("samples", "count");
    run.profile.measures[index].Add(run.profile.RowOf(inside), 1);
    run.profile.measures[index].Add(
        run.profile.RowOf(model.stacks.Child(inside, model.FrameNamed("callback"))), 1);
    EXPECT_EQ(run.Totals("samples"), (Weights{{"7:main;[grain.so]", 1}}));
  }
}

TEST(StackOptions, ARemovedCallGivesItsCallerItsTimeButNotItsCount) {
  Filtered slices({.remove_methods = {"b"}});
  slices.AddSlices("+a@0 +b@1 +c@2 -@4 -@7 -@8", slices.ThreadNamed(7));
  EXPECT_EQ(slices.Totals("calls"), (Weights{{"7:a", 1}, {"7:a;c", 1}}));
  EXPECT_EQ(slices.Totals("wall"), (Weights{{"7:a", 6}, {"7:a;c", 2}}));

  Filtered totals({.max_depth = 1});
  Measure& calls = totals.profile.measures[totals.profile.MeasureNamed("calls", "count")];
  calls.Add(totals.profile.RowOf(totals.StackOf("a", totals.ThreadNamed(7))), 1);
  calls.Add(totals.profile.RowOf(totals.StackOf("a;b", totals.ThreadNamed(7))), 5);
  EXPECT_EQ(totals.Totals("calls"), (Weights{{"7:a", 1}}));
}

TEST(SliceFilters, CutSlicesToTheChosenTimes) {
  constexpr std::string_view kCalls = "+a@0 +b@10 -@20 +c@20 -@30 +d@30 -@40 -@50";
  EXPECT_EQ(FilterSlices(kCalls, {.begin_ns = 20, .end_ns = 30}), "~a@20 +c@20 -@30 !@30");
  EXPECT_EQ(
      FilterSlices(kCalls, {.filter_file = "GLOBAL_BEGIN 12\nGLOBAL_END 13\nGLOBAL_BEGIN 45"}),
      "~a@12 ~b@12 !@13 !@13 ~a@45 -@50");
}

TEST(SliceFilters, ShareEffortOutOverACut) {
  Filtered run({.begin_ns = 10, .end_ns = 35});
  run.AddSlices("+a@0 -@100", run.ThreadNamed(7), {.effort = Effort::kInstructions});
  EXPECT_EQ(run.Totals("instructions"), (Weights{{"7:a", 50}}));
}

TEST(SliceFilters, LeaveOutWhatIsTooShortOrTooDeep) {
  constexpr std::string_view kCalls = "+a@0 +b@1 -@5 +c@5 +d@6 -@11 -@11 -@20 +e@20 -@21";
  EXPECT_EQ(FilterSlices(kCalls, {.min_duration_ns = 5}), "+a@0 +c@5 +d@6 -@11 -@11 -@20");
  EXPECT_EQ(FilterSlices(kCalls, {.max_depth = 1}), "+a@0 -@20 +e@20 -@21");
}

TEST(SliceFilters, ApplyTheTimesToEachInputAfresh) {
  Filtered run({.begin_ns = 2, .end_ns = 5});
  run.AddSlices("+a@0 -@9", run.ThreadNamed(7));
  run.NextInput();
  run.AddSlices("+a@0 -@9", run.ThreadNamed(7));
  EXPECT_EQ(run.Totals("wall"), (Weights{{"7:a", 6}}));
}

TEST(SliceFilters, KeepAnyCallTreeBalancedAndWithinTheirBounds) {
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    const uint64_t begin = random() % 100;
    const uint64_t end = begin + 20 + (random() % 200);
    const uint64_t least = random() % 8;
    const size_t max_depth = 1 + (random() % 6);
    Filtered run({.begin_ns = begin,
                  .end_ns = end,
                  .max_depth = max_depth,
                  .min_duration_ns = least,
                  .remove_methods = {"0"}});
    std::string words = "+main@0";
    for (uint64_t time = 0, depth = 1; depth > 0; time += random() % 4) {
      const bool enters = time < 400 && (depth == 1 || random() % 2 == 0);
      absl::StrAppend(&words, enters ? absl::StrCat(" +", random() % 4) : " -", "@", time);
      depth = enters ? depth + 1 : depth - 1;
    }
    run.AddSlices(words, run.ThreadNamed(7));
    uint64_t total = 0;
    for (const auto& [path, time] : run.Totals("wall")) total += time;
    EXPECT_EQ(total, end - begin);

    std::vector<Nanoseconds> open;
    for (const SliceEvent& event : run.slices.events) {
      if (IsEnter(event.action)) {
        open.push_back(event.time);
        ASSERT_LE(open.size(), max_depth);
      } else {
        ASSERT_GE(event.time - open.back(), least);
        open.pop_back();
      }
    }
  }
}

}  // namespace
}  // namespace tracemill
