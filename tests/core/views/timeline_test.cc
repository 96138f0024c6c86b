#include "views/timeline.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "tests/core/support/string_storage.h"
#include "views/timeline_detail.h"
#include "views/timeline_queries.h"

namespace tracemill {
namespace {

using testing::ElementsAre;

class TimelineTest : public testing::Test {
 protected:
  void Send(Timeline& timeline, uint64_t time, std::string_view name, int32_t tid = 1) {
    const SliceEvent event{.time = Nanoseconds{time},
                           .thread = model.threads.Intern({.tid = tid}),
                           .frame = model.FrameNamed(name),
                           .action = name.empty() ? SliceAction::kExit : SliceAction::kEnter};
    timeline.OnSlices({}, {&event, 1});
  }

  // "main" from 1000 on, around `count` calls that last 5 ns, one each 10 ns.
  void SendCalls(Timeline& timeline, uint64_t count) {
    Send(timeline, 1000, "main");
    for (uint64_t call = 0; call < count; ++call) {
      Send(timeline, 1000 + (call * 10), call == 7 ? "rare" : "step");
      Send(timeline, 1005 + (call * 10), "");
    }
    Send(timeline, 1000 + (count * 10), "");
  }

  // Each as "row name begin-end xCOUNT".
  std::vector<std::string> Draw(const Timeline& timeline, const Span& span, size_t track = 0) {
    std::vector<Box> boxes;
    is_coarse = FindTimelineBoxes(timeline, track, span, {.count = 9}, labels, search, boxes);
    std::vector<std::string> lines;
    lines.reserve(boxes.size());
    for (const Box& box : boxes) {
      lines.push_back(absl::StrCat(box.row, " ", labels.name(box.call.label), " ", box.begin, "-",
                                   box.end, " x", box.count));
    }
    return lines;
  }

  Model model;
  Labels labels{model};
  Search search{labels};
  bool is_coarse = false;
};

TEST_F(TimelineTest, GivesTheSlicesInView) {
  Timeline timeline(model);
  SendCalls(timeline, 100);
  EXPECT_THAT(Draw(timeline, {.begin = 62, .end = 78, .grain = 1}),
              ElementsAre("0 main 0-1000 x1", "1 step 60-65 x1", "1 rare 70-75 x1"));
  EXPECT_FALSE(is_coarse);
}

TEST_F(TimelineTest, JoinsWhatIsNarrowAndShowsAMatchAmongIt) {
  Timeline timeline(model);
  SendCalls(timeline, 100);
  search.SetText("rare");
  EXPECT_THAT(Draw(timeline, {.begin = 0, .end = 1000, .grain = 500}),
              ElementsAre("0 main 0-1000 x1", "1 rare 0-495 x50", "1 step 500-995 x50"));
}

TEST_F(TimelineTest, StaysWithinItsBudgetAndLosesNoCount) {
  Timeline timeline(model, 64);
  SendCalls(timeline, 10'000);
  EXPECT_LE(timeline.entry_count(), 64);
  uint64_t count = 0;
  for (const Timeline::Entry& entry : timeline.tracks()[0].rows[1]) count += entry.count;
  EXPECT_EQ(count, 10'000);
  EXPECT_EQ(Draw(timeline, {.begin = 62, .end = 78, .grain = 1})[0], "0 main 0-100000 x1");
  EXPECT_TRUE(is_coarse);
}

TEST_F(TimelineTest, AWindowHasTheDetailAndWholeSlices) {
  Timeline timeline(model, 64);
  timeline.SetWindow(Nanoseconds{1062}, Nanoseconds{1078});
  SendCalls(timeline, 10'000);
  EXPECT_THAT(Draw(timeline, {.begin = 0, .end = 1e6, .grain = 1}),
              ElementsAre("0 main 0-100000 x1", "1 step 60-65 x1", "1 rare 70-75 x1"));
}

class ArchivedTimelineTest : public TimelineTest {
 protected:
  ArchivedTimelineTest() { coarse.SetArchive(archive); }

  static TimelineDetail::State ReadAll(TimelineDetail& detail) {
    TimelineDetail::State state = detail.Step();
    while (state == TimelineDetail::State::kReading) state = detail.Step();
    return state;
  }

  StringStorage storage;
  SliceArchive archive{storage, 256};
  Timeline coarse{model, 512};
};

TEST_F(ArchivedTimelineTest, AnyWindowIsAsIfNothingHadBeenJoined) {
  Timeline exact(model);
  for (Timeline* timeline : {&coarse, &exact}) {
    std::mt19937 random(5);
    std::array<uint64_t, 3> times{};
    std::array<int, 3> depths{};
    for (int run = 0; run < 400; ++run) {
      const size_t thread = random() % 3;
      for (int event = 0; event < 20 || depths[thread] > (run < 390 ? 2 : 0); ++event) {
        const bool enters = depths[thread] == 0 || (depths[thread] < 6 && random() % 2 == 0);
        depths[thread] += enters ? 1 : -1;
        times[thread] += random() % 9;
        Send(*timeline, times[thread], enters ? absl::StrCat("f", random() % 200) : "",
             static_cast<int32_t>(thread + 1));
      }
    }
  }
  archive.Flush();
  ASSERT_LT(coarse.entry_count(), exact.entry_count() / 4);

  for (uint64_t begin = 0; begin < exact.duration(); begin += 333) {
    const Nanoseconds first = exact.first_time() + begin;
    TimelineDetail detail(coarse, archive, first, first + 100);
    ASSERT_EQ(ReadAll(detail), TimelineDetail::State::kDone);
    const Span span{.begin = static_cast<double>(begin), .end = static_cast<double>(begin + 100)};
    for (size_t track = 0; track < 3; ++track) {
      EXPECT_EQ(Draw(detail.window(), span, track), Draw(exact, span, track));
    }
  }
}

TEST_F(ArchivedTimelineTest, AWindowReadsLittleOfTheArchive) {
  SendCalls(coarse, 10'000);
  archive.Flush();
  TimelineDetail detail(coarse, archive, Nanoseconds{51'002}, Nanoseconds{51'008});
  ASSERT_EQ(ReadAll(detail), TimelineDetail::State::kDone);
  EXPECT_THAT(Draw(detail.window(), {.end = 1e6, .grain = 1}),
              ElementsAre("0 main 0-100000 x1", "1 step 50000-50005 x1"));
  EXPECT_LT(storage.bytes_read, storage.held.size() / 50);
}

TEST_F(ArchivedTimelineTest, SaysWhenTheStorageHasLostTheSlices) {
  SendCalls(coarse, 1000);
  archive.Flush();
  storage.held.pop_back();
  TimelineDetail detail(coarse, archive, Nanoseconds{1000}, Nanoseconds{1010});
  EXPECT_EQ(ReadAll(detail), TimelineDetail::State::kLost);
}

TEST_F(ArchivedTimelineTest, StoresNothingWhileItHoldsEverySlice) {
  SendCalls(coarse, 500);
  archive.Flush();
  EXPECT_EQ(storage.held, "");
}

TEST_F(TimelineTest, AThreadThatGoesBackInTimeGetsAnotherTrack) {
  Timeline timeline(model);
  SendCalls(timeline, 2);
  SendCalls(timeline, 1);
  ASSERT_EQ(timeline.tracks().size(), 2);
  EXPECT_THAT(Draw(timeline, {.end = 99}, 1), ElementsAre("0 main 0-10 x1", "1 step 0-5 x1"));
}

TEST_F(TimelineTest, ActivityIsTheMeanNumberOfOpenSlices) {
  Timeline timeline(model);
  SendCalls(timeline, 1);
  const uint32_t track = 0;
  EXPECT_THAT(MeasureActivity(timeline, {&track, 1}, 5), ElementsAre(2, 2, 1.5, 1, 1));
}

TEST_F(TimelineTest, FindsTheNextMatchInEitherDirection) {
  Timeline timeline(model);
  SendCalls(timeline, 100);
  search.SetText("step");
  const uint32_t track = 0;
  const SlicePlace from{.begin = 70, .row = 1, .end = 75};
  const auto next_begin = [&](bool backward) {
    return FindNextSlice(timeline, {&track, 1}, from, backward, search).value_or(from).begin;
  };
  EXPECT_EQ(next_begin(false), 80);
  EXPECT_EQ(next_begin(true), 60);
}

}  // namespace
}  // namespace tracemill
