#include "views/explorer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_join.h"
#include "tests/core/views/made_profile.h"

namespace tracemill {
namespace {

using testing::ElementsAre;

constexpr Span kEverything{.begin = 0, .end = 1e18, .grain = 0};
constexpr RowRange kAllRows{.first = 0, .count = 1'000'000};

// Each as "row name begin-end", with "+N" for the further functions that it stands for.
std::vector<std::string> Draw(Explorer& explorer, FlameShape shape, Span span = kEverything,
                              RowRange rows = kAllRows) {
  std::vector<Box> boxes;
  explorer.Flame(shape).FindBoxes(span, rows, boxes);
  std::vector<std::string> lines;
  lines.reserve(boxes.size());
  for (const Box& box : boxes) {
    lines.push_back(absl::StrCat(box.row, " ", explorer.labels().name(box.call.label),
                                 box.call.is_inlined ? "(inlined) " : " ", box.begin, "-", box.end,
                                 box.count > 1 ? absl::StrCat(" +", box.count - 1) : ""));
  }
  return lines;
}

std::vector<std::string> Table(Explorer& explorer, FunctionColumn column = FunctionColumn::kSelf) {
  return Describe(explorer.Ranked(column), explorer.labels());
}

MadeProfile& AddTwoThreads(MadeProfile& made) {
  made.Add("main;parse;read", 3);
  made.Add("main;draw", 2);
  made.Add("main;draw;read", 4, 2);
  made.Add("main", 1, 2);
  return made;
}

TEST(FunctionTable, SortsByEachColumn) {
  MadeProfile made;
  Explorer explorer(AddTwoThreads(made).model, made.profile);
  EXPECT_THAT(Table(explorer), ElementsAre("read 7/7", "draw 2/6", "main 1/10", "parse 0/3"));
  EXPECT_THAT(Table(explorer, FunctionColumn::kTotal),
              ElementsAre("main 1/10", "read 7/7", "draw 2/6", "parse 0/3"));
  EXPECT_THAT(Table(explorer, FunctionColumn::kName),
              ElementsAre("draw 2/6", "main 1/10", "parse 0/3", "read 7/7"));
}

TEST(FunctionTable, ShowsOnlyTheChosenThread) {
  MadeProfile made;
  Explorer explorer(AddTwoThreads(made).model, made.profile);
  explorer.SetLens({.thread = ThreadKey{1, 2}});
  EXPECT_THAT(Table(explorer), ElementsAre("read 4/4", "main 1/5", "draw 0/4"));
  const std::vector<ThreadTotals> threads = explorer.SumThreads();
  ASSERT_EQ(threads.size(), 2);
  EXPECT_THAT(threads[1].weights, ElementsAre(5));
}

TEST(FunctionTable, CountsRecursionOnce) {
  MadeProfile made;
  made.Add("a;b;a;b;a", 5);
  made.Add("c;a", 1);
  Explorer explorer(made.model, made.profile);
  EXPECT_THAT(Table(explorer), ElementsAre("a 6/6", "b 0/5", "c 0/1"));
  const Neighbors neighbors = explorer.NeighborsOf(explorer.labels().Find("a", ""));
  EXPECT_THAT(Describe(neighbors.callers, explorer.labels()), ElementsAre("b 0/5", "c 0/1"));
  EXPECT_THAT(Describe(neighbors.callees, explorer.labels()), ElementsAre("b 0/5"));
}

TEST(FunctionTable, MergesOverloadsButNotBinaries) {
  MadeProfile made;
  Model& model = made.model;
  const auto add = [&](std::string_view signature, std::string_view binary) {
    const FunctionId function = model.functions.Intern({
        .name = model.strings.Intern("f"),
        .system_name = model.strings.Intern(signature),
        .binary = model.binaries.Intern({.path = model.strings.Intern(binary)}),
    });
    made.Add(model.stacks.Child(made.RootOf(1), model.FrameOf(function)), 1);
  };
  add("f(int)", "/a.so");
  add("f(long)", "/a.so");
  add("f(int)", "/b.so");
  Explorer explorer(model, made.profile);
  EXPECT_THAT(Table(explorer), ElementsAre("f 2/2", "f 1/1"));
}

TEST(FlameGraph, MergesThreadsAndPutsTheHeaviestFirst) {
  MadeProfile made;
  Explorer explorer(AddTwoThreads(made).model, made.profile);
  EXPECT_THAT(Draw(explorer, {}),
              ElementsAre("0 main 0-10", "1 draw 0-6", "1 parse 6-9", "2 read 0-4", "2 read 6-9"));
  EXPECT_EQ(explorer.Flame({}).row_count(), 3);
}

TEST(FlameGraph, InvertedStartsFromSelfWeight) {
  MadeProfile made;
  Explorer explorer(AddTwoThreads(made).model, made.profile);
  EXPECT_THAT(Draw(explorer, {.is_inverted = true}),
              ElementsAre("0 read 0-7", "0 draw 7-9", "0 main 9-10", "1 draw 0-4", "1 parse 4-7",
                          "1 main 7-9", "2 main 0-4", "2 main 4-7"));
}

TEST(FlameGraph, FocusGathersAllCallsOfAFunction) {
  MadeProfile made;
  Explorer explorer(AddTwoThreads(made).model, made.profile);
  const LabelId draw = explorer.labels().Find("draw", "");
  EXPECT_THAT(Draw(explorer, {.focus = draw}), ElementsAre("0 draw 0-6", "1 read 0-4"));
  EXPECT_THAT(Draw(explorer, {.is_inverted = true, .focus = draw}),
              ElementsAre("0 draw 0-6", "1 main 0-6"));
}

TEST(FlameGraph, GivesOnlyTheViewportAndJoinsWhatIsNarrow) {
  MadeProfile made;
  made.Add("main;wide;leaf", 10);
  for (const char* name : {"main;x;deep", "main;y", "main;z"}) made.Add(name, 1);
  Explorer explorer(made.model, made.profile);
  EXPECT_THAT(Draw(explorer, {}, {.begin = 10, .end = 13, .grain = 2}, {.first = 1, .count = 5}),
              ElementsAre("1 x 10-13 +2"));
}

TEST(FlameGraph, GivesInlinedCallsRowsOfTheirOwn) {
  MadeProfile made;
  Model& model = made.model;
  const auto named = [&](std::string_view name) {
    return model.FunctionOf(model.FrameNamed(name));
  };
  const FrameId frame = model.frames.Intern({.lines = {{named("inner"), 3}, {named("outer"), 9}}});
  made.Add(model.stacks.Child(made.RootOf(1), frame), 2);
  Explorer explorer(model, made.profile);
  EXPECT_THAT(Draw(explorer, {}), ElementsAre("0 outer 0-2", "1 inner(inlined) 0-2"));
}

TEST(FlameGraph, TakesAStackFiftyThousandDeep) {
  MadeProfile made;
  made.Add(absl::StrJoin(std::vector<std::string>(50'000, "f"), ";"), 1);
  Explorer explorer(made.model, made.profile);
  for (const bool is_inverted : {false, true}) {
    EXPECT_THAT(
        Draw(explorer, {.is_inverted = is_inverted}, kEverything, {.first = 49'999, .count = 9}),
        ElementsAre("49999 f 0-1"));
  }
  EXPECT_THAT(Table(explorer), ElementsAre("f 1/1"));
}

TEST(FlameGraph, InvertedEqualsTheGraphOfReversedStacks) {
  std::mt19937 random(7);  // NOLINT(cert-msc*)
  MadeProfile made;
  MadeProfile reversed;
  for (int stack = 0; stack < 300; ++stack) {
    std::vector<char> names(1 + (random() % 7));
    for (char& name : names) name = static_cast<char>('a' + (random() % 4));
    const auto append = [](std::string* text, char name) { text->push_back(name); };
    const uint64_t weight = 1 + (random() % 9);
    made.Add(absl::StrJoin(names, ";", append), weight, stack % 3);
    reversed.Add(absl::StrJoin(names.rbegin(), names.rend(), ";", append), weight);
  }
  Explorer explorer(made.model, made.profile);
  Explorer oracle(reversed.model, reversed.profile);
  EXPECT_EQ(Draw(explorer, {.is_inverted = true}), Draw(oracle, {}));
}

TEST(Search, CountsFunctionsAndEachStackOnce) {
  MadeProfile made;
  Explorer explorer(AddTwoThreads(made).model, made.profile);
  explorer.search().SetText("R");
  EXPECT_EQ(explorer.SumMatches().function_count, 3);
  EXPECT_EQ(explorer.SumMatches().weight, 9);
}

TEST(Labels, GroupByPackageThenBinaryThenFirstWord) {
  Model model;
  Labels labels(model);
  const auto module_of = [&](std::string_view name, std::string_view binary) {
    return labels.module(labels.Of(model.functions.Intern({
        .name = model.strings.Intern(name),
        .binary = model.binaries.Intern({.path = model.strings.Intern(binary)}),
    })));
  };
  EXPECT_EQ(module_of("android.view.View.draw", "/boot.oat"), "android.view");
  EXPECT_EQ(module_of("com.example.shop.cart.Cart.add", ""), "com.example.shop");
  EXPECT_EQ(module_of("a.B.c", ""), "a");
  EXPECT_EQ(module_of("parse.constprop.0", "/app"), "/app");
  EXPECT_EQ(module_of("Render frame 12", ""), "Render");
  EXPECT_EQ(module_of("H:Render frame 12", ""), "Render");
}

}  // namespace
}  // namespace tracemill
