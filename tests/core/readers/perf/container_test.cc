// The file's layouts, the order of its records, and damage.
#include <algorithm>
#include <random>

#include "readers/perf/record_scanner.h"
#include "readers/perf/record_sorter.h"
#include "tests/core/readers/perf/reading.h"
#include "tests/core/readers/perf/recording_builder.h"

namespace tracemill {
namespace {

using made::Recorder;
using made::RecordingBuilder;
using made::U32;
using made::U64;
using made::U64s;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr size_t kSampleSize = 80;

RecordingBuilder ThreeSamples(Recorder recorder = Recorder::kPerf) {
  RecordingBuilder out(recorder);
  out.AddName(100, 100, "app");
  out.AddMap({"/bin/app", 0x1000});
  out.AddMap({"/lib/liba.so", 0x2000});
  out.AddSample({{0x1010}});
  out.AddSample({{0x2010}});
  out.AddSample({{0x1020}});
  return out;
}

const Strings kThreeStacks = {"[app]", "[liba.so]", "[app]"};

// Of a file from ThreeSamples.
size_t DataEnd(const RecordingBuilder& out) { return 104 + 8 + 144 + out.records.size(); }

TEST(PerfContainer, ReadsFileAndPipeAlike) {
  for (const std::string& file : {ThreeSamples().File(), ThreeSamples().Pipe()}) {
    Reading reading(file);
    EXPECT_EQ(reading.Stacks(), kThreeStacks);
    EXPECT_EQ(reading.summary.architecture, "x86_64");
    EXPECT_EQ(reading.summary.format, "Linux perf recording");
  }
}

TEST(PerfContainer, ReadsBothCompressedTypesCutAnywhere) {
  for (const uint32_t type : {81U, 83U}) {
    for (const size_t piece : {1U, 7U, 50U, 4000U}) {
      RecordingBuilder out = ThreeSamples();
      out.Compress(type, piece);
      out.AddSample({{0x2020}});
      Reading reading(out.File());
      EXPECT_THAT(reading.Stacks(), ElementsAre("[app]", "[liba.so]", "[app]", "[liba.so]"));
      EXPECT_FALSE(reading.Has("perf.cut-record"));
    }
  }
}

TEST(PerfContainer, CutsRecordsWithAnyWindow) {
  RecordingBuilder out = ThreeSamples();
  out.Compress(83, 33);
  out.records += ThreeSamples().records;
  MemorySource source(AsBytes(out.records));
  for (const size_t window : {1U, 9U, 100U}) {
    Diagnostics diagnostics;
    perf::RecordScanner scanner(source, {{}, source.size()}, diagnostics, window);
    std::vector<uint32_t> types;
    for (perf::Record record; !scanner.done();) {
      if (scanner.Next(record)) types.push_back(Raw(record.type));
    }
    EXPECT_THAT(types, ElementsAre(3, 10, 10, 9, 9, 9, 3, 10, 10, 9, 9, 9));
    EXPECT_THAT(diagnostics.entries(), IsEmpty());
  }
}

TEST(PerfContainer, KeepsWhatPrecedesDamagedCompression) {
  RecordingBuilder out = ThreeSamples();
  out.AddRecord(81, 0, "no zstd stream");
  Reading reading(out.File());
  EXPECT_EQ(reading.Stacks(), kThreeStacks);
  EXPECT_TRUE(reading.Has("perf.bad-compression"));
}

TEST(PerfContainer, SkipsAndCountsWhatItDoesNotKnow) {
  RecordingBuilder out = ThreeSamples();
  out.AddRecord(40, 0, U64(1));
  out.AddRecord(5000, 0, U64(1));
  out.AddSample({.chain = {0x2010}, .tail = U64s({1, 2, 3})});
  out.features[100] = "new";
  Reading reading(out.File());
  EXPECT_EQ(reading.samples.size(), 4);
  EXPECT_EQ(reading.Count("perf.unknown-records"), 2);
  EXPECT_EQ(reading.Count("perf.unknown-features"), 1);
}

TEST(PerfContainer, SkipsThePayloadsThatFollowRecords) {
  RecordingBuilder out = ThreeSamples();
  out.AddRecord(66, 0, U64(16));
  out.records += std::string(16, '\0');
  out.AddSample({{0x2010}});
  EXPECT_EQ(Reading(out.Pipe()).samples.size(), 4);
}

TEST(PerfContainer, JoinsSplitRecords) {
  RecordingBuilder inner(Recorder::kSimpleperf);
  inner.AddSample({{0x2010}});
  RecordingBuilder out = ThreeSamples(Recorder::kSimpleperf);
  out.AddRecord(32772, 0, inner.records.substr(0, 20));
  out.AddRecord(32772, 0, inner.records.substr(20));
  out.AddRecord(32773, 0, "");
  EXPECT_EQ(Reading(out.File()).Stacks().at(3), "[liba.so]");
}

TEST(PerfDamage, AKilledPerfGivesEveryWholeRecord) {
  RecordingBuilder out = ThreeSamples();
  out.AddSample({{0x1010, 0x1020}});
  std::string file = out.File().substr(0, DataEnd(out) - 5);
  file.replace(48, 8, U64(0));
  Reading reading(file);
  EXPECT_EQ(reading.Stacks(), kThreeStacks);
  EXPECT_TRUE(reading.Has("perf.unfinished"));
  EXPECT_TRUE(reading.Has("perf.cut-record"));
}

TEST(PerfDamage, AKilledSimpleperfLeavesZerosForItsHeader) {
  const RecordingBuilder out = ThreeSamples(Recorder::kSimpleperf);
  const std::string file = out.File().substr(0, DataEnd(out)).replace(0, 104, 104, '\0');
  EXPECT_TRUE(kPerfFormat.recognize(AsBytes(file)));
  EXPECT_FALSE(kPerfFormat.recognize(AsBytes(std::string(4096, '\0'))));
  Reading reading(file);
  EXPECT_EQ(reading.Stacks(), kThreeStacks);
  EXPECT_EQ(reading.summary.system, "Android");
}

TEST(PerfDamage, ACutAnywhereKeepsTheSamplesBeforeIt) {
  RecordingBuilder out = ThreeSamples();
  const size_t before = out.records.size();
  out.AddSample({{0x1010, 0x1020}});
  ASSERT_EQ(out.records.size() - before, kSampleSize);
  const std::string file = out.File();
  for (size_t size = 0; size < file.size(); ++size) {
    const Reading reading(file.substr(0, size));
    if (size >= DataEnd(out) - kSampleSize) {
      EXPECT_EQ(reading.samples.size(), size >= DataEnd(out) ? 4 : 3) << size;
    }
    EXPECT_TRUE(reading.error || reading.Has("perf.unfinished") || reading.Has("perf.cut-features"))
        << size;
  }
}

TEST(PerfDamage, StopsAtARecordOfNoSize) {
  RecordingBuilder out = ThreeSamples();
  out.records += U32(9) + U32(0);
  out.AddSample({{0x1010}});
  Reading reading(out.File());
  EXPECT_EQ(reading.Stacks(), kThreeStacks);
  EXPECT_TRUE(reading.Has("perf.bad-record-size"));
}

TEST(PerfDamage, SkipsASampleWhoseChainOutrunsIt) {
  RecordingBuilder out = ThreeSamples();
  out.AddRecord(9, 2, U64s({1, 0x1010, 100, 50, 0, 1000, uint64_t{1} << 61}));
  out.AddSample({{0x1010}});
  const Reading reading(out.File());
  EXPECT_EQ(reading.samples.size(), 4);
  EXPECT_EQ(reading.Count("perf.short-samples"), 1);
}

TEST(PerfDamage, CountsLossesOnce) {
  RecordingBuilder out = ThreeSamples();
  out.AddRecord(2, 0, U64s({1, 30}));
  out.AddRecord(2, 0, U64s({1, 12}));
  out.AddRecord(13, 0, U64(42));
  out.AddRecord(13, 0x8000, U64(500));
  EXPECT_EQ(Reading(out.File()).Count("perf.lost-samples"), 42);
}

TEST(PerfDamage, NamesWhatItRefuses) {
  const auto refusal = [](const std::string& file) { return Reading(file).error.value().message; };
  EXPECT_THAT(refusal(ThreeSamples().File().replace(0, 8, "2ELIFREP")), HasSubstr("big-endian"));
  EXPECT_THAT(refusal(ThreeSamples().File().replace(0, 8, "PERFFILE")), HasSubstr("first version"));
  RecordingBuilder out;
  EXPECT_EQ(Reading(out.File()).error.value().kind, ErrorKind::kEmpty);
  out.features[24] = U64(1);
  EXPECT_THAT(refusal(out.File()), HasSubstr("--threads"));
}

TEST(PerfOrder, TheFilesOfThreadsAreReadAsOne) {
  for (const bool is_compressed : {false, true}) {
    RecordingBuilder head;
    head.features[24] = U64(1);
    head.At(0).AddName(100, 100, "app");
    RecordingBuilder first;
    first.At(20).AddSample({{0x1010}});
    RecordingBuilder second;
    second.At(10).AddMap({"/bin/app", 0x1000});
    second.At(30).AddSample({{0x1020}});
    if (is_compressed) {
      for (RecordingBuilder* part : {&first, &second}) part->Compress(81, 40);
    }
    Reading reading(head.File() + first.records + second.records);
    EXPECT_THAT(reading.Stacks(), ElementsAre("[app]", "[app]"));
    EXPECT_THAT(reading.Threads(), testing::Each("100/100 app/app"));
  }
}

TEST(PerfOrder, AMapFromAnotherCpuComesFirstEvenARoundLater) {
  RecordingBuilder out;
  out.At(20).AddSample({{0x1010}});
  out.EndRound();
  out.At(10).AddMap({"/bin/app", 0x1000});
  out.At(40).AddSample({{0x1010}});
  out.EndRound();
  out.At(30).AddMap({"/lib/liba.so", 0x1000});
  EXPECT_THAT(Reading(out.File()).Stacks(), ElementsAre("[app]", "[liba.so]"));
}

TEST(PerfOrder, SimpleperfIsTakenInFileOrder) {
  RecordingBuilder out(Recorder::kSimpleperf);
  out.At(90).AddMap({"/bin/app", 0x1000});
  out.At(20).AddSample({{0x1010}});
  EXPECT_THAT(Reading(out.File()).Stacks(), ElementsAre("[app]"));
}

TEST(PerfOrder, TheSorterIsStableWhetherOrNotItSpills) {
  for (const size_t budget : {size_t{20'000}, size_t{4} << 20}) {
    std::mt19937 random(5);
    Scratch scratch;
    perf::RecordSorter sorter(scratch, budget);
    std::vector<std::pair<uint64_t, std::string>> added;
    Strings given;
    const auto drain = [&](uint64_t time) {
      sorter.Release(Nanoseconds{time});
      for (perf::Record record; sorter.Next(record);) given.emplace_back(AsText(record.body));
    };
    for (uint64_t round = 0; round < 6; ++round) {
      for (int count = 0; count < 500; ++count) {
        added.emplace_back(round * 100 + 1 + random() % 190,
                           absl::StrCat(added.size(), std::string(random() % 90, '.')));
        sorter.Add({.body = AsBytes(added.back().second)}, Nanoseconds{added.back().first});
      }
      drain(round * 100 + 100);
    }
    drain(1000);
    std::ranges::stable_sort(added, {}, [](const auto& record) { return record.first; });
    Strings expected;
    for (const auto& [time, body] : added) expected.push_back(body);
    EXPECT_EQ(given, expected);
    EXPECT_EQ(sorter.held_bytes(), 0);
  }
}

}  // namespace
}  // namespace tracemill
