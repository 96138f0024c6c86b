#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "model/events/event_sorter.h"
#include "model/events/event_stage.h"
#include "model/events/mark.h"
#include "model/events/merge_heap.h"
#include "model/events/scheduling.h"
#include "model/events/tid_map.h"

namespace tracemill {
namespace {

// "name/value/level/tags/chain/category/arguments"
std::string Parts(std::string_view body, MarkKind kind) {
  const Mark mark = ParseMark(body);
  EXPECT_EQ(mark.kind, kind) << body;
  std::string buffer;
  return absl::StrCat(mark.Name(buffer), "/", mark.value, "/", mark.Level(), "/", mark.Tags(), "/",
                      mark.chain, "/", mark.category, "/", mark.arguments);
}

TEST(Mark, IsReadInEachSpelling) {
  using enum MarkKind;
  EXPECT_EQ(Parts("B|1|H:FFBK|3", kBegin), "H:FFBK|3/0/////");
  EXPECT_EQ(Parts("B|1|H:[a,2,0]#a|b|M0538|k=v|I62", kBegin),
            "H:a|b/0/commercial/5,38/a,2,0//k=v|I62");
  EXPECT_EQ(Parts("B|1|android|I62", kBegin), "android|I62/0/////");
  EXPECT_EQ(Parts("S|1|H:retry 2 -17", kAsyncStart), "H:retry 2/-17/////");
  EXPECT_EQ(Parts("S|1|H:a|5|b|17|D30|net|try 7", kAsyncStart), "H:a|5|b/17/debug/30//net/try 7");
  EXPECT_EQ(Parts("F|1|H:count 1|57", kAsyncFinish), "H:count 1/57/////");
  EXPECT_EQ(Parts("C|1|H:x -9223372036854775808", kCounter), "H:x/-9223372036854775808/////");
  EXPECT_EQ(Parts("G|1|track|name|4", kAsyncStart), "name/4/////");
  for (const std::string_view text :
       {"", "B|", "B|x|y", "C|1|3333", "C|1|x 9223372036854775808", "End"}) {
    EXPECT_EQ(ParseMark(text).kind, kText) << text;
  }
}

TEST(ContextSwitch, TakesNamesThatHoldKeys) {
  const auto change =
      ParseContextSwitch({.name = "sched_switch",
                          .body = "prev_comm=a prev_pid=1 b prev_pid=2 prev_prio=-2 prev_state=R+ "
                                  "==> next_comm= next_pid=3 next_prio=4 x=5"});
  ASSERT_TRUE(change);
  EXPECT_EQ(change->previous.name, "a prev_pid=1 b");
  EXPECT_EQ(change->previous.priority, -2);
  EXPECT_EQ(change->previous_state, "R+");
  EXPECT_EQ(change->next.tid, 3);
}

TEST(EventSorter, SortsAcrossChunksAndKeepsTiesInOrder) {
  Scratch scratch;
  EventSorter sorter(scratch, 1000);
  std::mt19937 random(1);
  std::vector<std::pair<uint64_t, std::string>> expected;
  for (int index = 0; index < 3000; ++index) {
    const auto& [time, body] = expected.emplace_back(
        random() % 200, std::string(random() % 40, 'x') + std::to_string(index));
    sorter.Add({.time = Nanoseconds{time}, .name = "e", .body = body});
  }
  std::ranges::stable_sort(expected, {}, [](const auto& event) { return event.first; });
  for (int pass = 0; pass < 2; ++pass) {
    sorter.Rewind();
    std::vector<std::pair<uint64_t, std::string>> found;
    while (const TraceEvent* event = sorter.Next())
      found.emplace_back(Raw(event->time), event->body);
    EXPECT_EQ(found, expected);
  }
}

TEST(MergeHeap, MergesByTimeAndThenByOrder) {
  std::mt19937 random(3);
  for (uint32_t sources = 1; sources < 20; ++sources) {
    MergeHeap heap;
    std::vector<uint64_t> times(sources);
    const auto advance = [&](uint32_t source) {
      return Nanoseconds{times[source] += random() % 4};
    };
    for (uint32_t source = 0; source < sources; source += 1 + (random() % 2))
      heap.Add(source, advance(source), sources - source);
    std::vector<std::pair<uint64_t, uint64_t>> merged;
    while (!heap.empty()) {
      const uint32_t source = heap.first();
      merged.emplace_back(times[source], sources - source);
      times[source] > 50 ? heap.RemoveFirst() : heap.MoveFirst(advance(source), sources - source);
    }
    EXPECT_TRUE(std::ranges::is_sorted(merged));
    EXPECT_TRUE(std::ranges::all_of(times, [](uint64_t time) { return time == 0 || time > 50; }));
  }
}

TEST(TidMap, KeepsTidsWithTheSameLowBitsApart) {
  TidMap<int> counts;
  for (const int32_t tid : {5, 5 + (1 << 20), 5, -1, 0, 5}) ++counts[tid];
  EXPECT_EQ(counts[5], 3);
  EXPECT_EQ(counts[5 + (1 << 20)], 1);
  EXPECT_EQ(counts.entries().size(), 4U);
}

struct ChosenTimes final : EventChoice {
  bool KeepsThread(ThreadId /*thread*/) override { return true; }
  bool KeepsCpu(uint32_t /*cpu*/) override { return true; }
  bool KeepsSlice(std::string_view /*name*/) override { return true; }
  bool limits_times() const override { return true; }
  const RangeSet& TimesOf(ThreadId /*thread*/) override { return times; }

  RangeSet times = RangeSet::All();
};

// Gives one thread's marks the times 0, 1, 2... and shows what comes out as "time:mark".
class Stage : public testing::Test, private EventSink {
 protected:
  std::string Run(const std::vector<std::string>& marks, EventUse use = EventUse::kTimeline) {
    use_ = use;
    out.clear();
    const ThreadId thread = context.model.threads.Intern({.pid = 1, .tid = 1});
    const auto stage =
        EventStage::Create(context, choice.times.is_all() ? nullptr : &choice, *this);
    uint64_t time = 0;
    for (const std::string& mark : marks) {
      const TraceEvent event{.time = Nanoseconds{time++},
                             .thread = thread,
                             .is_mark = true,
                             .name = kMarkEvent,
                             .body = mark};
      stage->OnEvents({&event, 1});
    }
    while (stage->Drain() == Work::kMore) {
    }
    return absl::StrJoin(out, " ");
  }

  Scratch scratch;
  Context context{.scratch = scratch};
  ChosenTimes choice;
  std::vector<std::string> out;

 private:
  EventUse use() const override { return use_; }
  void OnEvents(std::span<const TraceEvent> events) override {
    for (const TraceEvent& event : events) {
      out.push_back(absl::StrCat(Raw(event.time), ":", event.body, event.is_added ? "+" : ""));
    }
  }

  EventUse use_{};
};

TEST_F(Stage, BalancesAndCountsMarksWithNoPartner) {
  EXPECT_EQ(Run({"E", "F|1|x|1", "S|1|y|2", "S|1|y|2", "B|1|a", "C|1|c|3"}),
            "2:S|1|y|2 4:B|1|a 5:C|1|c|3 5:E|1+ 5:F|1|y|2+");
  EXPECT_EQ(context.diagnostics.Count("marks.no-begin"), 1U);
  EXPECT_EQ(context.diagnostics.Count("marks.no-end"), 1U);
  EXPECT_EQ(context.diagnostics.Count("marks.no-start"), 1U);
  EXPECT_EQ(context.diagnostics.Count("marks.no-finish"), 2U);
}

TEST_F(Stage, LeavesACopyAsItWasRecorded) {
  EXPECT_EQ(Run({"E", "B|1|a"}, EventUse::kCopy), "0:E 1:B|1|a");
  EXPECT_EQ(context.diagnostics.Count("marks.no-end"), 1U);
}

TEST_F(Stage, EndsALoopsTurnBeforeTheNextWhenAnEndIsLost) {
  EXPECT_EQ(
      Run({"B|1|frame 1", "B|1|draw", "E", "B|1|frame 2", "B|1|draw", "E", "E", "B|1|frame 3",
           "E"}),
      "0:B|1|frame 1 1:B|1|draw 2:E 2:E|1+ 3:B|1|frame 2 4:B|1|draw 5:E 6:E 7:B|1|frame 3 8:E");
  EXPECT_EQ(context.diagnostics.Count("marks.restored-ends"), 1U);
}

TEST_F(Stage, FindsALostEndByTheTagsOfTheNext) {
  EXPECT_EQ(Run({"B|1|H:a|I38", "B|1|H:b|I62", "E|1|I38", "B|1|H:c|I38", "E|1|I38"}),
            "0:B|1|H:a|I38 1:B|1|H:b|I62 2:E|1+ 2:E|1|I38 3:B|1|H:c|I38 4:E|1|I38");
}

TEST_F(Stage, DoesNotKeepASliceOpenPastItsThreadsLastEnd) {
  EXPECT_EQ(Run({"B|1|a", "B|1|b", "E", "C|1|c|3"}), "0:B|1|a 1:B|1|b 2:E 3:C|1|c|3 2:E|1+");
}

TEST_F(Stage, LeavesRecursionAlone) {
  EXPECT_EQ(Run({"B|1|a", "B|1|a", "E", "E", "B|1|a", "B|1|a", "E"}),
            "0:B|1|a 1:B|1|a 2:E 3:E 4:B|1|a 5:B|1|a 6:E 6:E|1+");
}

TEST_F(Stage, CutsSlicesToTheChosenTimes) {
  choice.times = RangeSet({{.begin = 3, .end = 6}});
  EXPECT_EQ(Run({"B|1|a", "B|1|before", "E", "B|1|b", "E", "B|1|c", "B|1|after", "E", "E", "E"},
                EventUse::kCopy),
            "3:B|1|a 3:B|1|b 4:E 5:B|1|c 6:E|1+ 6:E|1+");
}

TEST_F(Stage, ShowsASliceInEachRangeThatItReachesInto) {
  choice.times = RangeSet({{.begin = 2, .end = 3}, {.begin = 4, .end = 7}, {.begin = 8}});
  EXPECT_EQ(Run({"B|1|a", "S|1|x|5", "C|1|c|1", "C|1|c|2", "B|1|b", "E", "F|1|x|5", "E", "C|1|c|3"},
                EventUse::kCopy),
            "2:C|1|c|1 2:B|1|a 2:S|1|x|5 3:E|1+ 3:F|1|x|5+ 4:B|1|a 4:B|1|b 4:S|1|x|5 5:E 6:F|1|x|5 "
            "7:E 8:C|1|c|3");
}

TEST_F(Stage, KeepsMarksThatItsTableHasNoRoomFor) {
  std::vector<std::string> marks;
  for (int frame = 0; frame < 100; ++frame) {
    marks.push_back(absl::StrCat("B|1|", frame, std::string(50'000, 'x')));
    marks.push_back(absl::StrCat("E|1|", frame));
  }
  Run(marks);
  ASSERT_EQ(out.size(), marks.size());
  for (size_t at = 0; at < marks.size(); ++at) ASSERT_EQ(out[at], absl::StrCat(at, ":", marks[at]));
}

TEST_F(Stage, KeepsRandomMarksBalancedUnderEveryFilter) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const auto maybe = [&random](uint64_t limit) {
      return random() % 2 == 0 ? Options::Number(1 + (random() % limit)) : std::nullopt;
    };
    context.options = {.max_depth = maybe(4), .min_duration_ns = maybe(6)};
    const uint64_t first = maybe(20).value_or(0);
    const uint64_t last = 31 + (random() % 40);
    choice.times =
        RangeSet({{.begin = first, .end = 25}, {.begin = 20 + (random() % 10), .end = last}});
    std::vector<std::string> marks(60);
    for (std::string& mark : marks)
      mark = random() % 2 == 0 ? "E" : absl::StrCat("B|1|", random() % 2 == 0 ? "a" : "b");
    const std::string all = Run(marks);
    uint64_t depth = 0;
    uint64_t last_time = first;
    for (const std::string& event : out) {
      ASSERT_GE(std::stoull(event), last_time) << all;
      last_time = std::stoull(event);
      depth += event.contains('B') ? 1 : -1;
      ASSERT_LE(depth, context.options.max_depth.value_or(marks.size())) << all;
    }
    ASSERT_EQ(depth, 0U) << all;
    ASSERT_LE(last_time, last) << all;
  }
}

}  // namespace
}  // namespace tracemill
