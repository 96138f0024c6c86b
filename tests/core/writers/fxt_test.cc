#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "tests/core/writers/decoded_fxt.h"
#include "tests/core/writers/written.h"
#include "writers/fxt/fxt_writer.h"

namespace tracemill {
namespace {

using testing::ElementsAre;

TEST(Fxt, HasRealIdsAndNames) {
  Written fxt(CreateFxtWriter);
  fxt.AddSlices("+main@100 +work@100 -@100 -@150", fxt.ui);
  const Decoded file(fxt.Finish());
  EXPECT_THAT(file.names, ElementsAre("1 app", "7 ui process=1"));
  EXPECT_THAT(file.events,
              ElementsAre("1/7 B main@100", "1/7 B work@100", "1/7 E@100", "1/7 E@150"));
}

TEST(Fxt, CarriesCpuTimeAndMarksWhatTheTraceCut) {
  Written fxt(CreateFxtWriter);
  fxt.AddSlices("~a@0 +b@1 -@4 -@5000000000 +c@5000000000 !@5000000001", fxt.ui,
                {.effort = Effort::kCpuNanoseconds});
  EXPECT_THAT(Decoded(fxt.Finish()).events,
              ElementsAre("1/7 B a@0 begun_earlier=1", "1/7 B b@1", "1/7 E@4 cpu_ns=6",
                          "1/7 E@5000000000 cpu_ns=10000000000", "1/7 B c@5000000000",
                          "1/7 E@5000000001 cpu_ns=2 unfinished=1"));
}

TEST(Fxt, TakesMoreNamesAndThreadsThanItsTablesHold) {
  constexpr int kNames = 34'000;
  constexpr int kThreads = 300;
  Written fxt(CreateFxtWriter);
  std::vector<std::string> wanted;
  for (int call = 0; call < kNames + 3000; ++call) {
    const int tid = 10 + (call % kThreads);
    const std::string name = absl::StrCat("f", call % kNames, "@", call);
    fxt.AddSlices(absl::StrCat("+", name, " -@", call), fxt.ThreadNamed(tid),
                  {.effort = Effort::kInstructions});
    wanted.push_back(absl::StrCat("1/", tid, " B ", name));
    wanted.push_back(absl::StrCat("1/", tid, " E@", call, " instructions=0"));
  }
  EXPECT_TRUE(Decoded(fxt.Finish()).events == wanted);
}

TEST(Fxt, CutsALongNameBetweenCharacters) {
  std::string name = "x";
  while (name.size() < 40'000) name += "é";
  Written fxt(CreateFxtWriter);
  fxt.AddSlices("+" + name + "@0 -@1", fxt.ThreadNamed(7, name));
  const Decoded file(fxt.Finish());
  EXPECT_EQ(file.events.at(0), "1/7 B " + name.substr(0, 31'999) + "@0");
  EXPECT_EQ(file.names.at(1), "7 " + name.substr(0, 31'999) + " process=1");
}

TEST(Fxt, ShowsALaneAsAThreadBesideItsOwn) {
  Written fxt(CreateFxtWriter);
  fxt.AddSlices("+a@0 -@9", fxt.ui);
  fxt.NextInput();
  fxt.AddSlices("+a@1 -@2", fxt.ui);
  EXPECT_EQ(Decoded(fxt.Finish()).names.back(), "10000007 ui (input 2) process=1");
}

TEST(Fxt, IsNotWrittenEmpty) {
  EXPECT_EQ(Written(CreateFxtWriter).Finish().error().kind, ErrorKind::kEmpty);
}

}  // namespace
}  // namespace tracemill
