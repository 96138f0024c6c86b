// Every recording among the fixtures, through its reader and into every output that it can give.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "convert/job.h"
#include "tests/core/support/validity.h"
#include "tests/core/writers/written.h"

namespace tracemill {
namespace {

constexpr uintmax_t kMaxSize = 100'000;

// A session with the small fixtures of one family, and their symbols.
struct Family {
  explicit Family(std::string_view folder) {
    std::set<std::filesystem::path> paths;
    const auto root = std::filesystem::path(TRACEMILL_FIXTURES_DIR) / folder;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      if (entry.is_regular_file() && entry.file_size() <= kMaxSize) paths.insert(entry.path());
    }
    for (const auto& path : paths) {
      std::ifstream in(path, std::ios::binary);
      const std::string bytes(std::istreambuf_iterator<char>(in), {});
      const auto added = session.Add(
          {path.string(), std::make_shared<MemorySource>(AsBytes(bytes))}, FileRole::kAny);
      if (added)
        recordings.insert(recordings.end(), added->recordings.begin(), added->recordings.end());
    }
  }

  Result<std::string> Convert(const Recording& recording, std::string_view format) {
    StringOutput output;
    const auto job = TM_TRY(Job::Create(session, {&recording.id, 1}, format, {}, output));
    while (TM_TRY(job->Step()) == Work::kMore) {
    }
    EXPECT_TRUE(IsValid(job->context().model));
    return output.text;
  }

  Session session;
  std::vector<const Recording*> recordings;
};

class Fixtures : public testing::TestWithParam<std::string_view> {};

TEST_P(Fixtures, GiveValidStreamsAndTheSameBytesEachTime) {
  Family family(GetParam());
  size_t converted = 0;
  for (const Recording* recording : family.recordings) {
    SCOPED_TRACE(recording->file.name);
    if (!family.Convert(*recording, "pprof")) continue;
    ++converted;
    for (const std::string_view format : {"pprof", "folded", "fxt", "gecko"}) {
      const std::string first = family.Convert(*recording, format).value_or("");
      EXPECT_TRUE(first == family.Convert(*recording, format).value_or("")) << format;
    }

    MadeInput input;
    CheckedSlices slices;
    Profile profile;
    input.Connect({.slices = &slices, .profile = &profile});
    const auto reader = recording->format
                            ->open({recording->content, input.context, family.session.symbols(),
                                    input.context.summaries.back(), input.plumbing->inlets()})
                            .value();
    while (reader->Step().value() == Work::kMore) {
    }
    ASSERT_TRUE(input.Close());
    EXPECT_TRUE(slices.AreValid(input.model));
    EXPECT_TRUE(IsValid(input.model, profile));
  }
  EXPECT_GT(converted, 0U);
}

INSTANTIATE_TEST_SUITE_P(Families, Fixtures,
                         testing::Values("art", "perf", "hitrace", "etm", "pprof"));

}  // namespace
}  // namespace tracemill
