#include "readers/simpleperf_report/report_reader.h"

#include "tests/core/readers/perf/reading.h"
#include "tests/core/readers/perf/recording_builder.h"

namespace tracemill {
namespace {

using made::BytesField;
using made::NumberField;
using testing::ElementsAre;
using testing::HasSubstr;

struct Place {
  uint32_t file;
  int32_t name;
  uint64_t address = 0x10;
};

std::string Entry(unsigned field, const std::string& message) {
  const std::string entry = BytesField(field, message);
  return made::U32(static_cast<uint32_t>(entry.size())) + entry;
}

std::string Stack(uint64_t time, const std::vector<Place>& places, uint32_t event = 0) {
  std::string message = NumberField(1, time) + NumberField(2, 101);
  for (const auto& [file, name, address] : places) {
    message += BytesField(3, NumberField(1, address) + NumberField(2, file) +
                                 NumberField(3, static_cast<uint64_t>(name)));
  }
  return Entry(1, message + NumberField(4, 1000) + NumberField(5, event));
}

std::string File(uint32_t id, std::string_view path, const Strings& names) {
  std::string message = NumberField(1, id) + BytesField(2, path);
  for (const std::string& name : names) message += BytesField(3, name) + BytesField(4, name);
  return Entry(3, message);
}

std::string Task(uint32_t tid, std::string_view name) {
  return Entry(4, NumberField(1, tid) + NumberField(2, 100) + BytesField(3, name));
}

std::string WakeUp(uint64_t time) {
  return Entry(6, NumberField(1, 1) + NumberField(2, time) + NumberField(3, 101));
}

std::string Report(const std::string& entries) {
  const std::string about = BytesField(1, "cpu-clock") + BytesField(1, "sched:sched_switch") +
                            BytesField(2, "org.example.larder") + NumberField(6, 1);
  return "SIMPLEPERF" + made::U16(1) + Entry(5, about) + entries + made::U32(0);
}

std::string AppReport() {
  return Report(Stack(10, {{0, 0}, {1, 0}, {2, 0}}) + Stack(20, {{0, -1}, {0, 7}, {9, 0}}) +
                Stack(30, {{0, 0}}, 1) + WakeUp(75) + Entry(2, NumberField(2, 4)) +
                File(0, "/lib/libc.so", {"_Z4waiti"}) + File(1, "[JIT app cache]", {"a.b.c"}) +
                File(2, "[JIT app cache]", {"a.z.y"}) + Task(100, "larder") + Task(101, "worker"));
}

TEST(SimpleperfReport, ResolvesNamesThatComeAfterTheSamples) {
  Reading reading(AppReport());
  EXPECT_THAT(reading.Stacks(),
              ElementsAre("a.z.y;a.b.c;wait(int)", "[unknown];[libc.so];[libc.so]", "wait(int)"));
  EXPECT_EQ(reading.Threads().at(0), "100/101 larder/worker");
  EXPECT_EQ(reading.Weights().at(2), "cpu-clock 45 off");
  EXPECT_EQ(reading.Count("perf.lost-samples"), 4);
  EXPECT_EQ(reading.ReportOn("/lib/libc.so").weight, 3);
  ExpectFixture("report.trace", AppReport());
}

TEST(SimpleperfReport, RestoresJavaNames) {
  Reading reading(AppReport(), {{"mapping.txt", ReadFixture("symbols/mapping.txt")}});
  EXPECT_EQ(reading.Stacks().at(0), "a.z.y;larder.Shelf.restock;wait(int)");
}

TEST(SimpleperfReport, PairsASampleThatWasHeldBackWithItsWakeUp) {
  const std::string file =
      Report(WakeUp(5) + WakeUp(40) + WakeUp(90) + Stack(10, {{0, 0}}, 1) + Stack(60, {{0, 0}}, 1));
  EXPECT_THAT(Reading(file).Weights(), ElementsAre("cpu-clock 30 off", "cpu-clock 30 off"));
}

TEST(SimpleperfReport, TakesFurtherNamesOnlyFromABinaryThatFits) {
  constexpr uint64_t kText = 0xffffffff81000000;
  const auto stack_with = [&](const std::string& recorded) {
    const std::string file = Report(Stack(10, {{0, -1, kText + 0x210}, {0, 0, kText + 0x110}}) +
                                    File(0, "/lib/libx.so", {recorded}));
    return Reading(file, {{"libx.so", ReadFixture("symbols/vmlinux")}}).Stacks().at(0);
  };
  EXPECT_EQ(stack_with("enter_kernel"), "enter_kernel;read_file");
  EXPECT_EQ(stack_with("copy_pages"), "copy_pages;[libx.so]");
}

TEST(SimpleperfReport, ACutAnywhereIsReported) {
  const std::string file = AppReport();
  for (size_t size = 10; size < file.size(); ++size) {
    const Reading reading(file.substr(0, size));
    EXPECT_TRUE(size < 12 ? reading.error.has_value() : reading.Has("simpleperf-report.cut"));
  }
  EXPECT_EQ(Reading(file.substr(0, file.find("libc"))).samples.size(), 3);
}

TEST(SimpleperfReport, CountsDamagedEntries) {
  const Reading reading(Report(Entry(1, "\xff") + Stack(5, {{0, 0}}, 2) + Stack(9, {{0, 0}})));
  EXPECT_EQ(reading.samples.size(), 1);
  EXPECT_EQ(reading.Count("simpleperf-report.bad-entries"), 2);
}

TEST(SimpleperfReport, RefusesAnotherVersion) {
  EXPECT_THAT(Reading(AppReport().replace(10, 1, "\2")).error.value().message,
              HasSubstr("version 2"));
}

}  // namespace
}  // namespace tracemill
