// From samples to threads, stacks, events and the summary.
#include <random>

#include "absl/strings/str_replace.h"
#include "tests/core/readers/perf/reading.h"
#include "tests/core/readers/perf/recording_builder.h"

namespace tracemill {
namespace {

using made::FileKind;
using made::kInKernel;
using made::kInUser;
using made::Recorder;
using made::RecordingBuilder;
using made::U32;
using made::U64;
using made::U64s;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint64_t kKernel = 0xffffffff81000000;

const NamedFiles kNames = {{"perf-100.map", "1000 100 a\n1100 100 b\n1200 100 c\n1300 100 d\n"}};

std::string StackOf(const made::Sample& sample, Recorder recorder = Recorder::kPerf) {
  RecordingBuilder out(recorder);
  out.AddSample(sample);
  return Reading(out.File(), kNames).Stacks().at(0);
}

TEST(PerfChain, OnlyLinuxPerfsCallersAreMovedBackIntoTheCall) {
  const made::Sample sample{{kInUser, 0x1300, 0x1200, 0x1100}};
  EXPECT_EQ(StackOf(sample), "a;b;d");
  EXPECT_EQ(StackOf(sample, Recorder::kSimpleperf), "b;c;d");
  EXPECT_EQ(StackOf(sample, Recorder::kHiperf), "b;c;d");
}

TEST(PerfChain, TheAddressUnderTheKernelIsNoReturnAddress) {
  EXPECT_EQ(StackOf({{kInKernel, kKernel, kInUser, 0x1200, 0x1100}}), "a;c;[kernel.kallsyms]");
}

TEST(PerfChain, APreciseIpTakesThePlaceOfTheChainsFirstAddress) {
  EXPECT_EQ(StackOf({.chain = {kInUser, 0x1210, 0x1010}, .ip = 0x1110}), "a;b");
}

TEST(PerfChain, KeepsFramesInNoMap) {
  EXPECT_EQ(StackOf({{kInUser, 0x1110, 0, 0x9000, 0x1010}}), "a;[unknown];[unknown];b");
}

TEST(PerfChain, AGuestsAddressesAreNotTheHosts) {
  EXPECT_EQ(StackOf({{made::kInGuest, 0x1110, 0x1010}}), "[unknown];[unknown]");
}

TEST(PerfChain, TakesUserFramesFromLbrCalls) {
  RecordingBuilder out(Recorder::kPerf, {{.fields = made::kBranchField, .branch_type = 1 << 11}});
  const std::string calls = U64s({2, 0x1100, 0x1200, 0, 0x1000, 0x1100, 0});
  out.AddSample({.chain = {kInUser, 0x1210}, .tail = calls});
  out.AddSample({.chain = {kInKernel, kKernel}, .tail = calls});
  EXPECT_THAT(Reading(out.File(), kNames).Stacks(),
              ElementsAre("a;b;c", "a;b;c;[kernel.kallsyms]"));
}

TEST(PerfChain, JoinsDeferredUserFramesByThreadAndCookie) {
  RecordingBuilder out;
  out.AddSample({{kInKernel, kKernel, made::kDeferred, 7}});
  out.AddSample({.chain = {kInKernel, kKernel, made::kDeferred, 8}, .tid = 101});
  out.AddSample({{kInKernel, kKernel, kKernel + 9, made::kDeferred, 7}});
  out.AddRecord(22, 2, U64s({7, 2, 0x1200, 0x1100}), 100);
  out.AddSample({.chain = {kInUser, 0x1310}, .tid = 101});
  Reading reading(out.File(), kNames);
  EXPECT_THAT(reading.Stacks(),
              ElementsAre("a;c;[kernel.kallsyms]", "a;c;[kernel.kallsyms];[kernel.kallsyms]",
                          "[kernel.kallsyms]", "d"));
  EXPECT_EQ(reading.Count("perf.no-user-half"), 1);
}

TEST(PerfChain, ADeferredChainDoesNotRepeatAUserIp) {
  RecordingBuilder out;
  out.AddSample({.chain = {made::kDeferred, 7}, .ip = 0x1200});
  out.AddRecord(22, 2, U64s({7, 2, 0x1200, 0x1100}));
  EXPECT_THAT(Reading(out.File(), kNames).Stacks(), ElementsAre("a;c"));
}

TEST(PerfChain, ManyRandomChainsComeBackAsTheyWent) {
  std::mt19937 random(3);
  RecordingBuilder out(Recorder::kSimpleperf);
  Strings expected;
  for (uint32_t count = 0; count < 1000; ++count) {
    made::Sample sample{.tid = 100 + count % 3};
    std::string names;
    for (size_t depth = 1 + random() % 9; depth > 0; --depth) {
      const size_t function = random() % 4;
      sample.chain.push_back(0x1000 + function * 0x100 + random() % 2);
      names = absl::StrCat(std::string(1, "abcd"[function]), names.empty() ? "" : ";", names);
    }
    out.AddSample(sample);
    expected.push_back(names);
  }
  EXPECT_EQ(Reading(out.File(), kNames).Stacks(), expected);
}

TEST(PerfChain, TakesAMarkerBeforeEachAddress) {
  made::Sample sample;
  for (int part = 0; part < 3000; ++part)
    sample.chain.insert(sample.chain.end(), {kInUser, 0x1100});
  EXPECT_EQ(std::ranges::count(StackOf(sample), 'b'), 3000);
}

TEST(PerfNames, AreTheSameWhenTheyWaitForTheEnd) {
  const auto lines_of = [](bool needs_names) {
    const Reading reading(ReadFixture("lantern.data"),
                          {{"lantern", ReadFixture("symbols/lantern")}}, {}, needs_names);
    const Model& model = reading.context.model;
    Strings lines;
    for (uint32_t index = 0; index < model.frames.size(); ++index) {
      const Frame& frame = model.frames[FrameId{index}];
      for (const Line& line : frame.lines) {
        lines.push_back(absl::StrCat(index, " ", Raw(frame.file_address), " ",
                                     reading.Text(model.functions[line.function].name), ":",
                                     line.number));
      }
    }
    return lines;
  };
  const Strings at_once = lines_of(true);
  EXPECT_THAT(at_once, testing::Contains(HasSubstr("lantern::")));
  EXPECT_EQ(lines_of(false), at_once);
}

TEST(PerfMaps, ANewMapCutsWhatItOverlaps) {
  RecordingBuilder out(Recorder::kSimpleperf);
  out.AddSymbols("/old.so", FileKind::kElf, {{0, 0x100, "left"}, {0x2000, 0x100, "right"}});
  out.AddMap({"/old.so", 0x1000, 0x3000});
  out.AddSample({{0x2010}});
  out.AddMap({"/new.so", 0x2000});
  out.AddSample({{0x2010, 0x1010, 0x3010}});
  EXPECT_THAT(Reading(out.File()).Stacks(), ElementsAre("[old.so]", "right;left;[new.so]"));
}

TEST(PerfMaps, ProcessesShareTheFramesOfOnePartOfAFile) {
  RecordingBuilder out(Recorder::kSimpleperf);
  out.AddMap({.path = "/lib.so", .start = 0x1000});
  out.AddMap({.path = "/lib.so", .start = 0x7000, .pid = 200});
  out.AddMap({.path = "/lib.so", .start = 0x8000, .offset = 0x1000, .pid = 200});
  out.AddMap({.path = "/other.so", .start = 0x9000, .pid = 200});
  out.AddSample({{0x1010}});
  for (const uint64_t address : {0x7010, 0x7020, 0x8010, 0x9010}) {
    out.AddSample({.chain = {address}, .pid = 200});
  }
  const Reading reading(out.File());
  const Model& model = reading.context.model;
  Strings places;
  for (const Sample& sample : reading.samples) {
    const Frame& frame = model.frames[model.stacks.frame(sample.stack)];
    places.push_back(absl::StrCat(absl::Hex(Raw(frame.address)), " from ",
                                  absl::Hex(Raw(model.mappings[frame.mapping].start))));
  }
  EXPECT_THAT(places, ElementsAre("1010 from 1000", "1010 from 1000", "1020 from 1000",
                                  "8010 from 8000", "9010 from 9000"));
}

TEST(PerfMaps, AChildHasItsParentsMapsUntilItsExecReturns) {
  RecordingBuilder out;
  out.AddName(100, 100, "shell");
  out.AddMap({"/bin/shell", 0x1000});
  out.AddFork(200, 200, 100);
  out.AddMap({"/lib/later.so", 0x2000});
  out.AddSample({.chain = {0x1010, 0x2010}, .pid = 200});
  out.AddName(200, 200, "tool", true);
  out.AddMap({.path = "/bin/tool", .start = 0x5000, .pid = 200});
  out.AddSample({.chain = {kInKernel, kKernel, kInUser, 0x1010}, .pid = 200});
  out.AddSample({.chain = {0x5010, 0x1011}, .pid = 200});
  out.AddSample({{0x1010, 0x5010}});
  Reading reading(out.File());
  EXPECT_THAT(reading.Stacks(), ElementsAre("[unknown];[shell]", "[shell];[kernel.kallsyms]",
                                            "[unknown];[tool]", "[unknown];[shell]"));
  EXPECT_THAT(reading.Threads(), ElementsAre("200/200 shell/shell", "200/200 tool/tool",
                                             "200/200 tool/tool", "100/100 shell/shell"));
  EXPECT_EQ(reading.Text(reading.context.model.binaries[reading.summary.main_binary].path),
            "/bin/tool");
}

TEST(PerfThreads, HaveTheNameOfTheSamplesTime) {
  RecordingBuilder out;
  out.AddName(100, 100, "app");
  out.AddFork(100, 101, 100);
  out.AddSample({.chain = {1}, .tid = 101});
  out.AddName(100, 101, "worker");
  out.AddSample({.chain = {1}, .tid = 101});
  out.AddSample({.chain = {1}, .tid = 102});
  out.AddSample({.chain = {1}, .pid = 0});
  Reading reading(out.File());
  EXPECT_THAT(reading.Threads(), ElementsAre("100/101 app/app", "100/101 app/worker",
                                             "100/102 app/app", "0/0 swapper/swapper"));
  EXPECT_EQ(reading.summary.thread_count, 3);
}

TEST(PerfEvents, AreToldApartById) {
  RecordingBuilder out(Recorder::kPerf, {{}, {.type = 0, .config = 1, .fields = 0}, {.config = 9}});
  out.At(50).AddSample({.chain = {1}, .period = 7, .event = 1});
  out.At(80).AddSample({.chain = {1}, .period = 7});
  Reading reading(out.File());
  EXPECT_THAT(reading.Weights(), ElementsAre("instructions 1000", "cpu-clock 7"));
  ASSERT_EQ(reading.summary.events.size(), 2);
  EXPECT_EQ(reading.summary.events[1].count, 1);
  EXPECT_EQ(reading.summary.events[1].period, 1000);
  EXPECT_EQ(reading.summary.first_time, Nanoseconds{50});
  EXPECT_EQ(reading.summary.last_time, Nanoseconds{80});
}

std::string GroupRecording(Recorder recorder) {
  const made::Event leader{.fields = made::kPeriodField | made::kReadField, .read_format = 4 | 8};
  RecordingBuilder out(recorder, {leader, {.config = 2}});
  out.AddSample({.chain = {1}, .counters = U64s({2, 900, 1, 5, 2})});
  out.AddSample({.chain = {1}, .counters = U64s({2, 2000, 1, 5, 2})});
  return out.File();
}

TEST(PerfEvents, LinuxPerfsGroupGivesASampleForEachMemberThatMoved) {
  EXPECT_THAT(Reading(GroupRecording(Recorder::kPerf)).Weights(),
              ElementsAre("cpu-clock 900", "page-faults 5", "cpu-clock 1100"));
}

TEST(PerfEvents, SimpleperfsCountersComeOnRequest) {
  const std::string file = GroupRecording(Recorder::kSimpleperf);
  EXPECT_THAT(Reading(file).Weights(), ElementsAre("cpu-clock 1000", "cpu-clock 1000"));
  Reading reading(file, {}, {.show_event_counters = true});
  EXPECT_THAT(reading.Weights(),
              ElementsAre("cpu-clock 1000", "cpu-clock 900 counter", "page-faults 5 counter",
                          "cpu-clock 1000", "cpu-clock 1100 counter", "page-faults 0 counter"));
  EXPECT_EQ(reading.summary.events.at(0).count, 2);
}

std::string OffCpuRecording(const made::Event& sampled = {}) {
  RecordingBuilder out(Recorder::kSimpleperf, {sampled, {.type = 2, .config = 90}});
  out.AddMeta("trace_offcpu", "true");
  out.AddMeta("event_type_info", "sched:sched_switch,2,90");
  out.At(100).AddSample({.chain = {1}, .event = 1});
  out.At(101).AddRecord(14, 0x2000, "");
  out.At(130).AddRecord(14, 0, "", 101);
  out.At(150).AddRecord(14, 0, "");
  out.At(200).AddSample({.chain = {1}, .event = 1});
  out.At(270).AddSample({{1}});
  out.At(300).AddSample({.chain = {1}, .event = 1});
  return out.File();
}

TEST(PerfOffCpu, AWaitEndsWhenItsThreadNextRuns) {
  const auto weights = [](const std::string& mode) {
    return Reading(OffCpuRecording(), {}, {.trace_offcpu = mode}).Weights();
  };
  EXPECT_THAT(weights(""), ElementsAre("cpu-clock 50 off", "cpu-clock 70 off", "cpu-clock 1000"));
  EXPECT_EQ(weights("mixed-on-off-cpu"), weights(""));
  EXPECT_THAT(weights("on-cpu"), ElementsAre("cpu-clock 1000"));
  EXPECT_THAT(weights("off-cpu"),
              ElementsAre("sched:sched_switch 50 off", "sched:sched_switch 70 off"));
  EXPECT_THAT(weights("on-off-cpu"), ElementsAre("sched:sched_switch 50 off",
                                                 "sched:sched_switch 70 off", "cpu-clock 1000"));
  EXPECT_EQ(Reading(OffCpuRecording()).Count("perf.open-waits"), 1);
}

TEST(PerfOffCpu, NanosecondsAreNeverAddedToCycles) {
  const std::string file = OffCpuRecording({.type = 0});
  EXPECT_THAT(Reading(file).Weights(), ElementsAre("sched:sched_switch 50 off",
                                                   "sched:sched_switch 70 off", "cpu-cycles 1000"));
  EXPECT_THAT(Reading(file, {}, {.trace_offcpu = "mixed-on-off-cpu"}).error.value().message,
              HasSubstr("cannot be added to cpu-cycles"));
}

TEST(PerfOffCpu, SaysWhenTheRecordingHasNoWaits) {
  const std::string file = GroupRecording(Recorder::kSimpleperf);
  EXPECT_EQ(Reading(file, {}, {.trace_offcpu = "off-cpu"}).error.value().kind, ErrorKind::kEmpty);
  EXPECT_TRUE(Reading(file, {}, {.trace_offcpu = "on-off-cpu"}).Has("perf.no-off-cpu"));
}

TEST(PerfOffCpu, LinuxPerfsWaitsAreAnEventWithinTheRecordingsTime) {
  RecordingBuilder out(Recorder::kPerf, {{}, {.config = 10, .fields = 1 << 10}});
  out.AddRecord(78, 0, U64s({2, 2}) + made::Padded("offcpu-time"));
  out.At(50).AddSample({{0x1010}});
  const std::string wait = U32(100) + U32(101) + U64s({9000, 3, kInUser, 0x1210, 0x1110, 0});
  out.At(0xffff'ffff'0000'0000).AddSample({.chain = {1}, .event = 1, .tail = U32(56) + wait});
  Reading reading(out.File(), kNames);
  EXPECT_THAT(reading.Stacks(), ElementsAre("a", "b;c"));
  EXPECT_EQ(reading.Weights().at(1), "offcpu-time 9000");
  EXPECT_EQ(reading.ThreadOf(reading.samples[1]).tid, 101);
  EXPECT_EQ(reading.summary.last_time, Nanoseconds{50});
}

constexpr uint64_t kLibart = 0x1000;
constexpr uint64_t kDex = 0x2000;
constexpr uint64_t kNative = 0x3000;
constexpr uint64_t kOat = 0x4000;
constexpr uint64_t kJit = 0x5000;

std::string AndroidRecording(bool uses_old_file_feature = false) {
  const std::string jit = "/data/local/tmp/perf.data_jit_app_cache:0-512";
  RecordingBuilder out(Recorder::kSimpleperf);
  out.uses_old_file_feature = uses_old_file_feature;
  out.AddMeta("timestamp", "1700000000");
  out.AddMeta("app_package_name", "org.example.larder");
  out.AddSymbols("/apex/libart.so", FileKind::kElf, {{0, 16, "Execute"}, {16, 16, "Object_wait"}});
  out.AddSymbols("/app/base.apk", FileKind::kDex, {{0, 16, "a.b.run"}, {16, 16, "a.b.c"}});
  out.AddSymbols("/lib/libc.so", FileKind::kElf, {{0, 16, "start"}, {16, 16, "_Z4waiti"}});
  out.AddSymbols("/boot.oat", FileKind::kElf, {{0, 16, "art_jni_trampoline"}});
  out.AddSymbols(jit, FileKind::kElf, {{kJit, 16, "void a.b.c(int)"}, {kJit + 16, 16, "a.z.y"}});
  out.AddName(100, 100, "larder");
  out.AddMap({"/apex/libart.so", kLibart});
  out.AddMap({"/app/base.apk", kDex});
  out.AddMap({"/lib/libc.so", kNative});
  out.AddMap({"/boot.oat", kOat});
  out.AddMap({.path = jit, .start = kJit, .is_jit = true});
  out.AddSample({{kLibart, kNative}});
  out.AddSample({{kNative + 16, kLibart + 16, kOat, kDex + 16, kLibart, kDex, kLibart, kNative}});
  out.AddSample({{kJit + 16, kJit, kLibart, kDex + 16, kLibart, kDex}});
  return out.File();
}

TEST(AndroidStacks, LoseTheInterpreterAndJoinJitCodeToItsMethod) {
  for (const bool is_old : {false, true}) {
    EXPECT_THAT(Reading(AndroidRecording(is_old)).Stacks(),
                ElementsAre("start;Execute", "start;a.b.run;a.b.c;Object_wait;wait(int)",
                            "a.b.run;a.b.c;a.z.y"));
  }
  ExpectFixture("simpleperf.data", AndroidRecording());
  ExpectFixture("simpleperf-old.data", AndroidRecording(true));
}

TEST(AndroidStacks, LoseTheTrampolinesOfAGivenBinary) {
  const std::string binary =
      absl::StrReplaceAll(ReadFixture("../symbols/libmill-x86_64.so"),
                          {{"_ZN4mill5GrindEPVKjj", "quick_jni_trampoline"}});
  for (const std::string name : {"boot.oat", "app@classes.dex", "libother.so"}) {
    RecordingBuilder out(Recorder::kSimpleperf);
    out.features[6] = made::Sized("x86_64");
    out.AddSymbols("/app/base.apk", FileKind::kDex, {{0, 16, "a.b.run"}});
    out.AddSymbols("/lib/libc.so", FileKind::kElf, {{0, 16, "start"}});
    out.AddSymbols("/" + name, FileKind::kElf, {});
    out.AddName(100, 100, "larder");
    out.AddMap({"/app/base.apk", kDex});
    out.AddMap({"/lib/libc.so", kNative});
    out.AddMap({"/" + name, kOat});
    out.AddSample({{kNative, kOat + 0x460, kDex}});
    for (const bool needs_names : {true, false}) {
      EXPECT_THAT(Reading(out.File(), {{name, binary}}, {}, needs_names).Stacks(),
                  ElementsAre("a.b.run;start"))
          << name;
    }
  }
}

TEST(AndroidStacks, KeepTheInterpreterOnRequest) {
  EXPECT_EQ(Reading(AndroidRecording(), {}, {.show_art_frames = true}).Stacks().at(2),
            "a.b.run;Execute;a.b.c;Execute;a.b.c;a.z.y");
}

TEST(AndroidStacks, GetTheirOriginalNames) {
  const NamedFiles mapping = {{"mapping.txt", ReadFixture("symbols/mapping.txt")}};
  EXPECT_EQ(Reading(AndroidRecording(), mapping).Stacks().at(2),
            "larder.Shelf.run;larder.Shelf.restock;a.z.y");
}

TEST(AndroidStacks, AreDescribed) {
  Reading reading(AndroidRecording());
  EXPECT_EQ(reading.summary.format, "simpleperf recording");
  EXPECT_EQ(reading.summary.unix_time, Nanoseconds{1'700'000'000'000'000'000});
  EXPECT_EQ(reading.summary.clock, "monotonic");
  EXPECT_EQ(reading.ReportOn("/lib/libc.so").status, BinaryStatus::kInRecording);
  EXPECT_EQ(reading.ReportOn("/lib/libc.so").weight, 1);
  EXPECT_EQ(reading.ReportOn("[JIT app cache]").weight, 1);
}

TEST(Hiperf, RestoresChainsFromItsStackTable) {
  RecordingBuilder out(Recorder::kHiperf);
  out.AddSymbols("/bin/app", FileKind::kElf, {{0, 16, "main"}, {0x11, 16, "thumb"}});
  out.AddSymbols("[kernel.kallsyms]", FileKind::kKernel, {{kKernel, 0, "read_file"}});
  const auto node = [](uint32_t index, uint64_t address, uint64_t next) {
    return U32(index) + U64((address & 0x8000'00ff'ffff'ffff) | next << 40);
  };
  out.features[197] = U32(1) + U32(100) + U32(64) + U32(5) + node(9, kInKernel, 4) +
                      node(4, kKernel + 8, 2) + node(2, kInUser, 7) + node(7, 0x1010, 1) +
                      node(1, 0x1000, 0);
  out.AddName(100, 100, "app");
  out.AddMap({"/bin/app", 0x1000});
  out.AddSample({.chain = {kInKernel, kKernel + 8}, .tail = U64(5 << 23 | 9), .omits_chain = true});
  Reading reading(out.File());
  EXPECT_THAT(reading.Stacks(), ElementsAre("main;thumb;read_file"));
  EXPECT_EQ(reading.summary.system, "OpenHarmony");
  ExpectFixture("hiperf.data", out.File());
}

TEST(Hiperf, LooksUpEachPartOfAChainInItsServer) {
  RecordingBuilder out(Recorder::kHiperf, {{.fields = uint64_t{1} << 31}});
  out.AddMap({"/bin/app", 0x1000});
  out.AddMap({.path = "/bin/server", .start = 0x1000, .pid = 7});
  out.AddSample({.chain = {kInUser, 0x1010, kInUser, 0x1020}, .tail = U64s({2, 7, 100})});
  EXPECT_THAT(Reading(out.File()).Stacks(), ElementsAre("[app];[server]"));
}

}  // namespace
}  // namespace tracemill
