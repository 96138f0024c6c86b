#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "base/text.h"
#include "tests/core/writers/written.h"
#include "writers/fxt/fxt_writer.h"

namespace tracemill {
namespace {

using testing::ElementsAre;

uint64_t Bits(uint64_t word, unsigned first, unsigned count) {
  return word >> first & ((uint64_t{1} << count) - 1);
}

// Reads a file by the format's specification, and fails the test on any fault.
class Decoded {
 public:
  explicit Decoded(const Result<std::string>& file) {
    ByteReader in(AsBytes(file.value()));
    EXPECT_EQ(in.Read<uint64_t>(), 0x0016547846040010U);
    while (!in.empty()) {
      const auto head = in.Read<uint64_t>();
      ByteReader body(in.Take(Bits(head, 4, 12) - 1, 8));
      ReadRecord(head, body);
      EXPECT_TRUE(in.ok() && body.ok());
    }
  }

  std::vector<std::string> events;  // "pid/tid B name@time", "pid/tid E@time key=value".
  std::vector<std::string> names;   // "koid name key=value".

 private:
  void ReadRecord(uint64_t head, ByteReader& body) {
    const uint64_t type = Bits(head, 0, 4);
    if (type == 2) strings_[Bits(head, 16, 15)] = Text(0x8000 | Bits(head, 32, 15), body);
    if (type == 3) {
      const auto pid = body.Read<uint64_t>();
      threads_[Bits(head, 16, 8)] = absl::StrCat(pid, "/", body.Read<uint64_t>());
    }
    if (type == 4) {
      const auto time = body.Read<uint64_t>();
      Text(Bits(head, 32, 16), body);
      const std::string name = Text(Bits(head, 48, 16), body);
      events.push_back(absl::StrCat(threads_.at(Bits(head, 24, 8)),
                                    Bits(head, 16, 4) == 2 ? " B " : " E", name, "@", time,
                                    Arguments(Bits(head, 20, 4), body)));
    }
    if (type == 7) {
      const auto koid = body.Read<uint64_t>();
      const std::string name = Text(Bits(head, 24, 16), body);
      names.push_back(absl::StrCat(koid, " ", name, Arguments(Bits(head, 40, 4), body)));
    }
    if (type > 1) EXPECT_TRUE(body.empty());
  }

  std::string Text(uint64_t reference, ByteReader& in) {
    if (reference < 0x8000) return reference == 0 ? "" : strings_.at(reference);
    const uint64_t size = reference & 0x7fff;
    const std::string_view text = in.TakeText((size + 7) / 8 * 8).substr(0, size);
    EXPECT_TRUE(IsValidUtf8(text));
    return std::string(text);
  }

  std::string Arguments(uint64_t count, ByteReader& in) {
    std::string text;
    for (; count > 0; --count) {
      const auto head = in.Read<uint64_t>();
      const std::string name = Text(Bits(head, 16, 16), in);
      absl::StrAppend(&text, " ", name, "=",
                      Bits(head, 0, 4) == 2 ? head >> 32 : in.Read<uint64_t>());
    }
    return text;
  }

  std::map<uint64_t, std::string> strings_;
  std::map<uint64_t, std::string> threads_;
};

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
