#include "convert/job.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

namespace tracemill {
namespace {

using testing::HasSubstr;

constexpr std::string_view kOneThread =
    "*version\n3\nclock=wall\n*threads\n7\tmain\n*methods\n0x4\tMill\tgrind\t()V\tMill.java\n*"
    "end\n";

// An ART trace in which Mill.grind is called `calls` times, for 5 microseconds each.
std::string ArtTrace(uint32_t calls) {
  StringSink file;
  SinkBuffer out(file);
  out.Append(kOneThread);
  out.Append("SLOW");
  out.Put<uint16_t>(3);
  out.Put<uint16_t>(32);
  out.Put<uint64_t>(0);
  out.Put<uint16_t>(10);
  out.Append(std::string(14, '\0'));
  for (uint32_t record = 0; record < 2 * calls; ++record) {
    out.Put<uint16_t>(7);
    out.Put<uint32_t>(4 | (record % 2));
    out.Put<uint32_t>(5 * record);
  }
  out.Flush();
  return file.text();
}

class TextOutput final : public Output {
 public:
  void Write(Bytes chunk) override { text += AsText(chunk); }
  void BeginPart(std::string_view) override { ADD_FAILURE() << "nothing asked for parts"; }

  std::string text;
};

class JobTest : public testing::Test {
 protected:
  void Add(std::string name, std::string_view content) {
    const auto added = session.Add(
        {std::move(name), std::make_shared<MemorySource>(AsBytes(content))}, FileRole::kRecording);
    ASSERT_TRUE(added) << added.error().message;
    recordings.push_back(added->recordings.front()->id);
  }

  Status Run(std::string_view format) {
    output.text.clear();
    job = TM_TRY(Job::Create(session, recordings, format, {}, output));
    while (TM_TRY(job->Step()) == Work::kMore) bytes_read.push_back(job->progress().bytes_read);
    return Ok();
  }

  Session session;
  std::vector<uint32_t> recordings;
  TextOutput output;
  std::unique_ptr<Job> job;
  std::vector<uint64_t> bytes_read;
};

TEST_F(JobTest, MergesItsInputs) {
  Add("a", ArtTrace(2));
  Add("b", ArtTrace(3));
  ASSERT_TRUE(Run("folded"));
  EXPECT_THAT(output.text, testing::EndsWith("Mill.grind 25000\n"));
}

TEST_F(JobTest, GivesTheSameBytesWhenRunAgain) {
  Add("a", ArtTrace(2));
  ASSERT_TRUE(Run("fxt"));
  const std::string first = output.text;
  ASSERT_TRUE(Run("fxt"));
  EXPECT_EQ(output.text, first);
}

TEST_F(JobTest, ReportsProgressThatRisesToTheInputsSize) {
  const std::string trace = ArtTrace(400'000);
  Add("a", trace);
  ASSERT_TRUE(Run("folded"));
  EXPECT_TRUE(std::ranges::is_sorted(bytes_read));
  EXPECT_THAT(bytes_read,
              testing::Contains(testing::AllOf(testing::Gt(0), testing::Lt(trace.size()))));
  EXPECT_EQ(bytes_read.back(), trace.size());
}

TEST_F(JobTest, FailsOnAnEmptyInputByName) {
  Add("idle.trace", ArtTrace(0));
  const Status status = Run("pprof");
  ASSERT_FALSE(status);
  EXPECT_EQ(status.error().kind, ErrorKind::kEmpty);
  EXPECT_THAT(status.error().message, testing::StartsWith("idle.trace: "));
}

TEST_F(JobTest, OnlyWarnsOfAnEmptyInputAmongOthers) {
  Add("idle.trace", ArtTrace(0));
  Add("busy.trace", ArtTrace(1));
  ASSERT_TRUE(Run("folded"));
  EXPECT_THAT(output.text, HasSubstr("Mill.grind 5000"));
  EXPECT_THAT(job->diagnostics().back().Describe(), HasSubstr("idle.trace"));
}

TEST_F(JobTest, InspectsAnEmptyInput) {
  Add("idle.trace", ArtTrace(0));
  EXPECT_TRUE(Run("summary"));
}

TEST_F(JobTest, ListsTheFormatsWhenGivenAnUnknownOne) {
  Add("a", ArtTrace(1));
  const Status status = Run("svg");
  ASSERT_FALSE(status);
  EXPECT_EQ(status.error().kind, ErrorKind::kUsage);
  EXPECT_THAT(status.error().remedy, HasSubstr("pprof, fxt"));
}

TEST_F(JobTest, NamesTheOutputsThatApplyWhenOneDoesNot) {
  Add("a", ArtTrace(1));
  ASSERT_TRUE(Run("pprof"));
  recordings.clear();
  Add("a.pb.gz", std::string(output.text));
  const Status status = Run("fxt");
  ASSERT_FALSE(status);
  EXPECT_THAT(status.error().message, HasSubstr("cannot give fxt output"));
  EXPECT_EQ(status.error().remedy, "It converts to: pprof, folded.");
}

}  // namespace
}  // namespace tracemill
