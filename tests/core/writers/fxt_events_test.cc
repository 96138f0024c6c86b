#include <gmock/gmock.h>

#include "model/events/event_stream.h"
#include "tests/core/writers/decoded_fxt.h"
#include "tests/core/writers/written.h"
#include "writers/fxt/fxt_writer.h"

namespace tracemill {
namespace {

using testing::Contains;
using testing::ElementsAre;

// Events get the times 0, 1, 2...
class FxtEventsTest : public testing::Test {
 protected:
  void Add(std::string_view name, std::string_view body) {
    const TraceEvent event{.time = Nanoseconds{now++},
                           .thread = thread,
                           .cpu = 2,
                           .is_mark = name == kMarkEvent,
                           .name = name,
                           .body = body};
    fxt.plumbing->inlets().events->OnEvents({&event, 1});
  }
  void AddMarks(std::initializer_list<std::string_view> marks) {
    for (const std::string_view mark : marks) Add(kMarkEvent, mark);
  }
  void Switch(int previous, std::string_view state, int next) {
    Add("sched_switch", absl::StrCat("prev_comm=t", previous, " prev_pid=", previous,
                                     " prev_prio=1 prev_state=", state, " ==> next_comm=t", next,
                                     " next_pid=", next, " next_prio=-2"));
  }
  void Wake(std::string_view name, int tid) {
    Add(name, absl::StrCat("comm=t", tid, " pid=", tid, " prio=1"));
  }

  Written fxt{CreateFxtWriter};
  ThreadId thread = fxt.ui;
  uint64_t now = 0;
};

TEST_F(FxtEventsTest, NamesASliceByItsNameAlone) {
  AddMarks(
      {"B|1|H:[a,2,0]#Layout|M0538|node=a,b, depth=3", "E|1|M0538", "B|1|H:open|I62|free text"});
  EXPECT_THAT(
      Decoded(fxt.Finish()).events,
      ElementsAre(
          "1/7 B H:Layout@0 level='commercial' tags='5,38' chain='a,2,0' node='a,b' depth=3",
          "1/7 E@1", "1/7 B H:open@2 level='info' tags='62' text='free text'",
          "1/7 E@2 unfinished=1"));
}

TEST_F(FxtEventsTest, PairsAsyncMarksAcrossSpellingsAndChains) {
  AddMarks(
      {"S|1|H:[a,0,0]#Load 5", "G|1|track|Compose|5", "F|1|H:[a,1,0]#Load|5|M62", "H|1|track|5"});
  const Decoded file(fxt.Finish());
  EXPECT_THAT(file.events, ElementsAre("1/7 start H:Load@0 cookie=5 chain='a,0,0'",
                                       "1/7 start Compose@1 cookie=5 track='track'",
                                       "1/7 finish H:Load@2", "1/7 finish Compose@3"));
  EXPECT_THAT(file.ids,
              ElementsAre(file.ids[2], file.ids[3], testing::Ne(file.ids[3]), testing::_));
}

TEST_F(FxtEventsTest, PutsAnAsyncSliceInTheProcessThatItsMarksName) {
  AddMarks({"S|1|load|5"});
  thread = fxt.model.threads.Intern({.tid = 8});
  AddMarks({"F|1|load|5"});
  EXPECT_THAT(Decoded(fxt.Finish()).events,
              ElementsAre("1/7 start load@0 cookie=5", "1/8 finish load@1"));
}

TEST_F(FxtEventsTest, WritesARepeatedBeginAsItDidTheFirst) {
  AddMarks({"B|1|H:a|I62", "B|1|b", "E", "E", "B|1|H:a|I62", "B|1|b"});
  const Decoded file(fxt.Finish());
  EXPECT_EQ(file.events[4], "1/7 B H:a@4 level='info' tags='62'");
  EXPECT_EQ(file.events[5], "1/7 B b@5");
}

TEST_F(FxtEventsTest, WritesCounters) {
  Add("cpu_frequency", "state=1800000 cpu_id=3");
  Add("cpu_idle", "state=4294967295 cpu_id=4");
  Add("clock_set_rate", "idle & irq state=1 cpu_id=5");
  AddMarks({"C|9|H:Buffer count -3"});
  const Decoded file(fxt.Finish());
  EXPECT_THAT(
      file.events,
      ElementsAre("0/0 counter cpu_frequency@0 khz=1800000", "0/0 counter cpu_idle@1 state=-1",
                  "0/0 counter idle & irq@2 state=1", "9/9 counter H:Buffer count@3 value=-3"));
  EXPECT_THAT(file.ids, ElementsAre(3, 4, 0, 0));
}

TEST_F(FxtEventsTest, KeepsAllOfAnotherEventsText) {
  Add("a", "8,0 WS comm=Net Worker 2 pid=-5 mode=0644 flags=0x11");
  Add("b", "a=1 b=2 c=3 d=4 e=5 f=6 g=7 h=8 i=9 j=10 k=11 l=12 m=13 n=14 o=15 p=16");
  EXPECT_THAT(
      Decoded(fxt.Finish()).events,
      ElementsAre("1/7 I a@0 text='8,0 WS' comm='Net Worker 2' pid=-5 mode='0644' flags='0x11'",
                  testing::EndsWith("m=13 n=14 more='o=15 p=16'")));
}

TEST_F(FxtEventsTest, WakesOnlyThreadsThatSleep) {
  Wake("sched_waking", 8);
  Wake("sched_wakeup", 8);
  Switch(0, "R", 8);
  Wake("sched_waking", 8);
  Switch(8, "D", 0);
  Wake("sched_wakeup", 8);
  const Decoded file(fxt.Finish());
  EXPECT_THAT(file.events,
              ElementsAre("cpu2 wake 8@0 waker=7",
                          "cpu2 switch 0:1>8@2 incoming_weight=-2 outgoing_weight=-2147483648",
                          "cpu2 switch 8:3>0@4 incoming_weight=-2147483648 outgoing_weight=1",
                          "cpu2 wake 8@5 waker=7"));
  EXPECT_THAT(file.names, Contains("8 t8 process=8"));
}

TEST_F(FxtEventsTest, GivesNoWakerForTheIdleThread) {
  thread = fxt.model.threads.Intern({.name = fxt.model.strings.Intern("<idle>")});
  Wake("sched_waking", 8);
  EXPECT_THAT(Decoded(fxt.Finish()).events, ElementsAre("cpu2 wake 8@0"));
}

TEST_F(FxtEventsTest, TakesAThreadOffItsCpuWhereThatSwitchWasLost) {
  Switch(0, "R", 8);
  Switch(9, "S", 0);
  EXPECT_THAT(Decoded(fxt.Finish()).events, Contains(testing::StartsWith("cpu2 switch 8:3>0@1")));
}

TEST_F(FxtEventsTest, LearnsAThreadsProcessAndNameFromLaterLines) {
  thread = fxt.model.threads.Intern({.tid = 8});
  Add("early", "");
  AddMarks({"B|5|a", "E"});
  Switch(8, "S", 0);
  const Decoded file(fxt.Finish());
  EXPECT_THAT(file.events, Contains("5/8 I early@0"));
  EXPECT_THAT(file.names, ElementsAre("8 t8 process=5"));
}

TEST_F(FxtEventsTest, StopsAtPerfettosDepth) {
  for (int depth = 0; depth < 520; ++depth) AddMarks({"B|1|a"});
  for (int depth = 0; depth < 520; ++depth) AddMarks({"E"});
  const Decoded file(fxt.Finish());
  ASSERT_EQ(file.events.size(), 1024U);
  EXPECT_EQ(file.events[512], "1/7 E@528");
  EXPECT_EQ(fxt.context.diagnostics.Count("timeline.too-deep"), 8U);
}

TEST_F(FxtEventsTest, DoesNotKeepEveryName) {
  for (int frame = 0; frame < 30'000; ++frame) AddMarks({absl::StrCat("I|1|frame ", frame)});
  EXPECT_EQ(Decoded(fxt.Finish()).events.back(), "1/7 I frame 29999@29999");
  EXPECT_LT(fxt.model.strings.size(), 25'000U);
}

}  // namespace
}  // namespace tracemill
