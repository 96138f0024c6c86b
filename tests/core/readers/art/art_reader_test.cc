#include "readers/art/art_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "symbols/symbol_store.h"
#include "tests/core/readers/art/trace_encoder.h"

namespace tracemill::art {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum Action;

constexpr uint64_t kWrap = uint64_t{1} << 32;

// Reads a file to its end, and holds what came of it.
class Reading final : public SliceSink {
 public:
  explicit Reading(const std::string& file, std::string_view mapping = "") {
    if (!mapping.empty()) {
      symbols_.Add({"mapping.txt", std::make_shared<MemorySource>(AsBytes(mapping))},
                   context.diagnostics);
    }
    const auto reader = kArtFormat.open({std::make_shared<MemorySource>(AsBytes(file)),
                                         context,
                                         symbols_,
                                         summary,
                                         {.slices = this}});
    Result<Work> work = Work::kMore;
    while (work == Work::kMore) work = (*reader)->Step();
    if (!work) error = work.error();
  }

  explicit Reading(const MadeTrace& trace, const std::string& encoding = "v3")
      : Reading(Encode(trace, EncodingNamed(encoding))) {}

  void OnSlices(const SliceInfo& slice_info, std::span<const SliceEvent> batch) override {
    info = slice_info;
    events.insert(events.end(), batch.begin(), batch.end());
  }

  // Such as "+A.a 5": + enters, ^ enters uncounted, - exits, ~ exits unfinished. In microseconds.
  std::vector<std::string> Lines(int32_t tid = 1, bool with_cpu = false) {
    std::vector<std::string> lines;
    for (const SliceEvent& event : events) {
      if (context.model.threads[event.thread].tid != tid) continue;
      const bool opens = event.action <= SliceAction::kEnterUncounted;
      lines.push_back(absl::StrCat(
          std::string(1, "+^-~"[Raw(event.action)]), opens ? context.model.NameOf(event.frame) : "",
          " ", Raw(event.time) / 1000, with_cpu ? absl::StrCat(" ", event.effort / 1000) : ""));
    }
    return lines;
  }

  const Function& FunctionAt(size_t index) {
    return context.model.functions[context.model.FunctionOf(events.at(index).frame)];
  }
  const Thread& ThreadAt(size_t index) const {
    return context.model.threads[events.at(index).thread];
  }
  std::string_view Text(StringId id) const { return context.model.strings[id]; }
  bool Said(std::string_view id) const { return context.diagnostics.Has(id); }
  uint64_t Count(std::string_view id) const { return context.diagnostics.Count(id); }

  Scratch scratch;
  Context context{.scratch = scratch};
  Summary summary;
  SliceInfo info;
  std::vector<SliceEvent> events;
  Error error{};

 private:
  SymbolStore symbols_{scratch};
};

constexpr uint64_t kA = 0;
constexpr uint64_t kB = 4;
constexpr uint64_t kC = 0xffff'fffc;

MadeTrace TraceOf(std::vector<MadeRecord> records) {
  return {
      .threads = {{1, "main"}, {2, "worker"}},
      .methods = {{kA, "A\ta\t()V\tA.java"}, {kB, "B\tb\t()V\tB.java"}, {kC, "C\tc\t()V\tC.java"}},
      .records = std::move(records)};
}

MadeTrace OneCall() { return TraceOf({{1, kA, kEnter, 10, 1}, {1, kA, kExit, 20, 2}}); }

// Balanced calls on three threads, in runs of any length, over times of every width.
MadeTrace RandomTrace(unsigned seed) {
  std::mt19937_64 random(seed);
  MadeTrace trace{.threads = {{1, "main"}, {2, "two"}, {3, "three"}}, .start_us = 7'000'000};
  std::vector<uint64_t> ids;
  for (size_t index = 0; index < 40; ++index) {
    // Some share a slot of the reader's cache.
    ids.push_back(index % 2 == 0 ? index << 29 >> 3 : random() & 0xffff'fffc);
    trace.methods[ids.back()] = absl::StrCat("p/C", index, "\tm\t()V\tC.java");
  }
  std::map<uint32_t, std::vector<uint64_t>> stacks;
  std::map<uint32_t, uint64_t> cpu;
  uint64_t wall = 0;
  const auto add = [&](uint32_t thread, bool enters) {
    const uint64_t spent = random() % (uint64_t{1} << (random() % 20));
    std::vector<uint64_t>& stack = stacks[thread];
    if (enters) stack.push_back(ids[random() % ids.size()]);
    const Action exit = random() % 9 == 0 ? kUnwind : kExit;
    trace.records.push_back(
        {thread, stack.back(), enters ? kEnter : exit, wall += spent, cpu[thread] += spent / 2});
    if (!enters) stack.pop_back();
  };
  for (int run = 0; run < 12; ++run) {
    const auto thread = static_cast<uint32_t>(1 + (random() % 3));
    for (uint64_t left = random() % (uint64_t{2} << (random() % 10)); left > 0; --left) {
      add(thread, stacks[thread].empty() || random() % 2 == 0);
    }
  }
  for (const auto& [thread, stack] : stacks) {
    while (!stack.empty()) add(thread, false);
  }
  return trace;
}

std::vector<std::string> ExpectedLines(const MadeTrace& trace, const Encoding& encoding,
                                       uint32_t thread) {
  std::vector<std::string> lines;
  for (const MadeRecord& record : trace.records) {
    if (record.thread != thread) continue;
    const std::string& columns = trace.methods.at(record.method);
    const std::string name =
        absl::StrReplaceAll(columns.substr(0, columns.find("\t(")), {{"/", "."}, {"\t", "."}});
    lines.push_back(absl::StrCat(
        record.action == kEnter ? "+" + name : "-", " ",
        encoding.clock == "thread-cpu" ? record.cpu_us : trace.start_us + record.wall_us, " ",
        encoding.clock == "dual" ? record.cpu_us : 0));
  }
  return lines;
}

TEST(ArtReader, ARandomCallTreeComesBackTheSameFromEveryLayout) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const MadeTrace trace = RandomTrace(seed);
    for (const Encoding& encoding : AllEncodings()) {
      SCOPED_TRACE(absl::StrCat(encoding.name, ", seed ", seed));
      const std::string file = Encode(trace, encoding);
      EXPECT_TRUE(kArtFormat.recognize(AsBytes(file)));
      Reading reading(file);
      for (const int32_t thread : {1, 2, 3}) {
        ASSERT_EQ(reading.Lines(thread, true), ExpectedLines(trace, encoding, thread));
      }
      EXPECT_EQ(reading.info.time_is_cpu, encoding.clock == "thread-cpu");
      EXPECT_EQ(reading.info.effort == Effort::kCpuNanoseconds, encoding.clock == "dual");
      EXPECT_EQ(reading.context.diagnostics.entries().size(),
                encoding.clock == "thread-cpu" ? 1 : 0);
    }
  }
}

TEST(ArtReader, ACutAtAnyByteGivesBalancedSlicesWithAWarningOrAnError) {
  const MadeTrace trace = TraceOf(
      {{1, kA, kEnter, 1}, {1, kB, kEnter, 200}, {2, kC, kEnter, 300}, {1, kB, kExit, 4000}});
  for (const char* name : {"v3", "v3-streaming", "v5-method-first-ns", "v5-time-first"}) {
    const std::string file = Encode(trace, EncodingNamed(name));
    size_t most = 0;
    for (size_t size = 9; size < file.size(); ++size) {
      SCOPED_TRACE(absl::StrCat(name, " cut at ", size));
      const Reading reading(file.substr(0, size));
      const auto entries =
          std::ranges::count(reading.events, SliceAction::kEnter, &SliceEvent::action);
      EXPECT_EQ(reading.events.size(), 2 * entries);
      EXPECT_GE(reading.events.size(), most);
      most = reading.events.size();
      EXPECT_TRUE(most == 0 ? !reading.error.remedy.empty()
                            : reading.Said("art.cut") || reading.Said("art.no-summary"));
    }
    EXPECT_EQ(most, 6);
  }
}

TEST(ArtStacks, ExitsWithNoEntryEncloseAllThatCameBefore) {
  const MadeTrace trace =
      TraceOf({{1, kA, kEnter, 1}, {1, kA, kExit, 2}, {1, kB, kExit, 3}, {1, kC, kUnwind, 4}});
  EXPECT_THAT(Reading(trace).Lines(),
              ElementsAre("^C.c 1", "^B.b 1", "+A.a 1", "- 2", "- 3", "- 4"));
  EXPECT_EQ(Reading(trace, "v5-time-first").Lines().front(), "^[unknown method] 1");
}

TEST(ArtStacks, AnExitOfADeeperCallClosesThoseAboveIt) {
  Reading reading(TraceOf({{1, kA, kEnter, 1},
                           {1, kA, kEnter, 2},
                           {1, kB, kEnter, 3},
                           {1, kA, kExit, 4},
                           {1, kA, kExit, 5}}));
  EXPECT_THAT(reading.Lines(), ElementsAre("+A.a 1", "+A.a 2", "+B.b 3", "- 4", "- 4", "- 5"));
  EXPECT_EQ(reading.Count("art.lost-exits"), 1);
}

TEST(ArtStacks, AnExitOfNoOpenCallIsCountedAndOpenCallsEndAtTheirThreadsLastRecord) {
  Reading reading(
      TraceOf({{1, kA, kEnter, 1}, {1, kB, kExit, 2}, {1, kC, kUnused, 3}, {2, kB, kEnter, 9}}));
  EXPECT_THAT(reading.Lines(), ElementsAre("+A.a 1", "~ 2"));
  EXPECT_EQ(reading.Count("art.ignored-exits"), 1);
  EXPECT_EQ(reading.Count("art.unknown-action"), 1);
}

// A search of the stack for each stray exit would take 2.5 billion steps.
TEST(ArtStacks, FiftyThousandDeepWithAsManyStrayExits) {
  constexpr size_t kDepth = 50'000;
  MadeTrace trace = TraceOf({{1, kC, kEnter, 1}});
  trace.records.insert(trace.records.end(), kDepth - 1, {1, kA, kEnter, 1});
  trace.records.insert(trace.records.end(), kDepth, {1, kB, kExit, 2});
  trace.records.push_back({1, kC, kExit, 3});
  const Reading reading(trace, "v2-wall");
  EXPECT_EQ(reading.events.size(), 2 * kDepth);
  EXPECT_EQ(reading.Count("art.ignored-exits"), kDepth);
  EXPECT_EQ(reading.Count("art.lost-exits"), kDepth - 1);
}

TEST(ArtClocks, WallTimeGoesOnAcrossAWrapAlsoForAThreadThatStartsAfterIt) {
  const MadeTrace trace = TraceOf({{1, kA, kEnter, kWrap - 5},
                                   {1, kA, kExit, kWrap + 5},
                                   {2, kB, kEnter, kWrap + 7},
                                   {2, kB, kExit, kWrap + 9}});
  Encoding no_summary = EncodingNamed("v3-streaming");
  no_summary.has_summary = false;
  for (const Encoding& encoding : {EncodingNamed("v3"), no_summary}) {
    Reading reading(Encode(trace, encoding));
    EXPECT_THAT(reading.Lines(1), ElementsAre("+A.a 4294967291", "- 4294967301"));
    EXPECT_THAT(reading.Lines(2), ElementsAre("+B.b 4294967303", "- 4294967305"));
  }
}

TEST(ArtClocks, ADropThatIsNoWrapHoldsTheTime) {
  Reading reading(
      TraceOf({{1, kA, kEnter, 50, 9}, {1, kB, kEnter, 40, 8}, {1, kB, kExit, 60, 10}}));
  EXPECT_THAT(reading.Lines(1, true), ElementsAre("+A.a 50 9", "+B.b 50 9", "- 60 10", "~ 60 10"));
}

TEST(ArtClocks, ACounterOfGigahertzStaysExactAfterAnHour) {
  Reading reading(TraceOf({{1, kA, kEnter, 3'600'000'001}}), "v4-time-first-wall");
  EXPECT_EQ(reading.events.at(0).time, Nanoseconds{3'600'000'001'000});
}

TEST(ArtClocks, WithNoSummaryOneClockIsCpuOnlyIfEveryThreadStartsAtZero) {
  const MadeTrace trace = TraceOf({{1, kA, kEnter, 0, 0}, {2, kA, kEnter, 8, 0}});
  for (Encoding encoding :
       {EncodingNamed("v2-streaming-wall"), EncodingNamed("v2-streaming-cpu")}) {
    encoding.has_summary = false;
    const Reading reading(Encode(trace, encoding));
    EXPECT_EQ(reading.info.time_is_cpu, encoding.clock == "thread-cpu");
    EXPECT_TRUE(reading.Said("art.no-summary"));
  }
}

TEST(ArtClocks, DalviksStartIsADateAndNotPartOfTheTimes) {
  MadeTrace trace = OneCall();
  trace.start_us = 1'300'000'000'000'000;
  Reading reading(trace);
  EXPECT_THAT(reading.Lines(), ElementsAre("+A.a 10", "- 20"));
  EXPECT_EQ(reading.summary.unix_time, Nanoseconds{trace.start_us * 1000});
}

TEST(ArtNames, AMethodHasItsSignatureFileAndLine) {
  MadeTrace trace = TraceOf({{1, kA, kEnter, 1}, {1, kB, kEnter, 2}});
  trace.methods = {{kA, "java/util/Map\tget\t(I)V\tMap.java\t42"}, {kB, "B\tb\t()V\t(null)\t-2"}};
  Reading reading(trace);
  EXPECT_EQ(reading.Text(reading.FunctionAt(0).name), "java.util.Map.get");
  EXPECT_EQ(reading.Text(reading.FunctionAt(0).system_name), "java.util.Map.get(I)V");
  EXPECT_EQ(reading.Text(reading.FunctionAt(0).file), "Map.java");
  EXPECT_EQ(reading.context.model.frames[reading.events[0].frame].lines[0].number, 42);
  EXPECT_EQ(reading.FunctionAt(1).file, StringId::kEmpty);
  EXPECT_EQ(reading.FunctionAt(1).start_line, 0);
}

TEST(ArtNames, ModifiedUtf8BecomesUtf8) {
  MadeTrace trace = OneCall();
  trace.methods[kA] = "A\t\xed\xa0\xbd\xed\xb8\x80\xc0\x80\xed\x95\x9c\xed\xa0\xbd\t()V";
  trace.threads[1] = "tab\t*end \xed\xa0\xbd\xed\xb8\x80";
  Reading reading(trace);
  EXPECT_EQ(reading.Text(reading.FunctionAt(0).name), std::string("A.😀") + '\0' + "한");
  EXPECT_EQ(reading.Text(reading.ThreadAt(0).name), "tab\t*end 😀");
}

TEST(ArtNames, WhatIsNotDeclaredKeepsItsId) {
  Reading reading(TraceOf({{77, 0xabc, kEnter, 1}}));
  EXPECT_EQ(reading.Lines(77).at(0), "+[method 0xabc] 1");
  EXPECT_EQ(reading.Text(reading.ThreadAt(0).name), "[thread 77]");
  EXPECT_EQ(reading.Count("art.undeclared-methods"), 1);
  EXPECT_EQ(reading.Count("art.unlisted-threads"), 1);
}

TEST(ArtNames, AnIdDeclaredAsTwoMethodsNamesNeither) {
  const std::string file = Encode(OneCall(), EncodingNamed("v3"));
  EXPECT_EQ(
      Reading(absl::StrReplaceAll(file, {{"*end\n", "0x0\tZ\tz\t()V\n*end\n"}})).Lines().at(0),
      "+[method 0x0] 10");
}

TEST(ArtNames, OnlyMethodsThatAreCalledReachTheModel) {
  EXPECT_EQ(Reading(OneCall(), "v5-method-first-ns").context.model.functions.size(), 2);
}

TEST(ArtNames, SixteenBitsOfATidFindTheWholeOneAndMainStandsInForThePid) {
  MadeTrace trace = TraceOf({{70'000, kA, kEnter, 1}});
  trace.threads = {{69'990, "main"}, {70'000, "high"}};
  trace.settings = "";
  const Reading reading(trace);
  EXPECT_EQ(reading.ThreadAt(0).tid, 70'000);
  EXPECT_EQ(reading.ThreadAt(0).pid, 69'990);
}

TEST(ArtNames, AMappingTellsOverloadsApartByTheirSignatures) {
  MadeTrace trace = TraceOf({{1, kA, kEnter, 1}, {1, kB, kEnter, 2}, {1, kC, kEnter, 3}});
  trace.methods[kA] = "a.b\tc\t(I)V\tSourceFile";
  trace.methods[kB] = "a.b\tc\t(La/b;)V\tSourceFile";
  Reading reading(Encode(trace, EncodingNamed("v3")),
                  "shop.Cart -> a.b:\n"
                  "# {\"id\":\"sourceFile\",\"fileName\":\"Cart.kt\"}\n"
                  "    void resize(int) -> c\n"
                  "    void merge(shop.Cart) -> c\n");
  EXPECT_EQ(reading.Text(reading.FunctionAt(0).name), "shop.Cart.resize");
  EXPECT_EQ(reading.Text(reading.FunctionAt(0).file), "Cart.kt");
  EXPECT_EQ(reading.Text(reading.FunctionAt(1).system_name), "shop.Cart.merge(Lshop/Cart;)V");
  EXPECT_EQ(reading.Text(reading.FunctionAt(2).name), "C.c");
}

TEST(ArtReader, SaysThatATraceWasSampledButNotForEqualTimesAlone) {
  MadeTrace trace = TraceOf({{1, kA, kEnter, 1000},
                             {1, kB, kEnter, 1000},
                             {1, kC, kEnter, 1000},
                             {1, kC, kExit, 2000},
                             {1, kB, kExit, 2000},
                             {1, kA, kExit, 2000}});
  EXPECT_TRUE(Reading(trace).Said("art.sampled"));
  trace.records.push_back({1, kB, kExit, 2000});
  EXPECT_FALSE(Reading(trace).Said("art.sampled"));
}

TEST(ArtReader, WarnsOfAnOverflow) {
  MadeTrace trace = OneCall();
  trace.settings += "data-file-overflow=true\n";
  EXPECT_TRUE(Reading(trace).Said("art.overflow"));
}

TEST(ArtReader, ANewlineAtTheEndChangesNothing) {
  for (const char* name : {"v3", "v3-streaming", "v5-time-first"}) {
    Reading reading(Encode(OneCall(), EncodingNamed(name)) + "\n");
    EXPECT_THAT(reading.Lines(), ElementsAre("+A.a 10", "- 20"));
    EXPECT_THAT(reading.context.diagnostics.entries(), IsEmpty());
  }
}

TEST(ArtReader, ZerosAtTheEndAreNoCalls) {
  for (const char* name : {"v3", "v3-streaming", "v5-time-first"}) {
    const Reading reading(Encode(OneCall(), EncodingNamed(name)) + std::string(140, '\0'));
    EXPECT_EQ(reading.events.size(), 2) << name;
    EXPECT_EQ(reading.Count("art.damaged"), 140) << name;
  }
}

TEST(ArtReader, ABlockIsReadToItsEndWhateverItsCountSays) {
  MadeTrace trace = TraceOf({});
  for (uint64_t time = 0; time < 65'536; ++time) {
    trace.records.push_back({1, kA, time % 2 == 0 ? kEnter : kExit, time});
  }
  EXPECT_EQ(Reading(trace, "v4-method-first-ns-wall").events.size(), 65'536);
}

TEST(ArtErrors, EachSaysWhatTheFileIs) {
  const std::string classic = Encode(OneCall(), EncodingNamed("v3"));
  const size_t header = classic.find("SLOW");
  const auto changed = [](std::string file, size_t at, char byte) {
    return file.replace(at, 1, 1, byte);
  };
  const std::string packets = Encode(OneCall(), EncodingNamed("v5-method-first-us"));
  const auto message = [](const std::string& file) { return Reading(file).error.message; };

  EXPECT_THAT(message(classic.substr(0, header)), HasSubstr("with no records after it"));
  EXPECT_THAT(message(classic.substr(header)), HasSubstr("with no key text before them"));
  EXPECT_THAT(message(classic.substr(0, header) + "SLOW\nand some prose\n"),
              HasSubstr("no header"));
  EXPECT_THAT(message(changed(classic, header + 17, 4)), HasSubstr("1038 bytes each"));
  EXPECT_THAT(message(absl::StrReplaceAll(classic, {{"\n", "\r\n"}})), HasSubstr("line ends"));
  EXPECT_THAT(message(changed(packets, 4, 6)), HasSubstr("unknown version 0x6"));
  EXPECT_THAT(message(changed(packets, 32, 9)), HasSubstr("do not follow one another"));
  EXPECT_EQ(Reading(TraceOf({})).error.kind, ErrorKind::kEmpty);
}

TEST(ArtReader, TextThatStartsWithTheMagicIsNoTrace) {
  EXPECT_FALSE(kArtFormat.recognize(AsBytes("SLOW start-up, again\n")));
  EXPECT_FALSE(kArtFormat.recognize(AsBytes("*versions\n")));
}

}  // namespace
}  // namespace tracemill::art
