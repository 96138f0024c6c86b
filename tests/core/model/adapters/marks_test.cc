#include <gmock/gmock.h>

#include "model/events/event_stream.h"
#include "tests/core/support/made_input.h"
#include "tests/core/support/validity.h"

namespace tracemill {
namespace {

// "outer" from 0 to 40, "middle" from 10 to 30, and "inner" from 15 to 20.
void AddMarks(MadeInput& input) {
  constexpr std::pair<uint64_t, std::string_view> kMarks[] = {{0, "B|1|outer"},  {10, "B|1|middle"},
                                                              {15, "B|1|inner"}, {20, "E|1"},
                                                              {30, "E|1"},       {40, "E|1"}};
  for (const auto& [time, body] : kMarks) {
    const TraceEvent event{.time = Nanoseconds{time},
                           .thread = input.ThreadNamed(7),
                           .is_mark = true,
                           .name = kMarkEvent,
                           .body = body};
    input.plumbing->inlets().events->OnEvents({&event, 1});
  }
  EXPECT_TRUE(input.Close());
}

TEST(MarkFilters, CutSlicesToAFilterFilesRanges) {
  MadeInput input({.filter_file = "GLOBAL_BEGIN 25\nGLOBAL_END 35"});
  CheckedSlices slices;
  input.Connect({.slices = &slices});
  AddMarks(input);
  EXPECT_EQ(input.Describe(slices.events), "~outer@25 ~middle@25 -@30 !@35");
}

TEST(MarkFilters, RemoveAMethodsMarksInPairs) {
  struct : EventSink {
    void OnEvents(std::span<const TraceEvent> events) override {
      for (const TraceEvent& event : events) times.push_back(Raw(event.time));
    }
    std::vector<uint64_t> times;
  } marks;
  MadeInput input({.remove_methods = {"^middle$"}});
  input.Connect({.events = &marks});
  AddMarks(input);
  EXPECT_THAT(marks.times, testing::ElementsAre(0, 15, 20, 40));
}

}  // namespace
}  // namespace tracemill
