// The generator of tests/fixtures/art. With TRACEMILL_WRITE_FIXTURES=1 it writes the files anew.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "tests/core/readers/art/example_app.h"

namespace tracemill::art {
namespace {

void ExpectFixture(const std::string& name, const std::string& bytes) {
  const std::string path = TRACEMILL_FIXTURES_DIR "/art/" + name + ".trace";
  if (std::getenv("TRACEMILL_WRITE_FIXTURES") != nullptr)
    std::ofstream(path, std::ios::binary) << bytes;
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(std::string(std::istreambuf_iterator(file), {}) == bytes) << path;
}

TEST(ArtFixtures, AreWhatTheEncoderWrites) {
  ExpectFixture("app-startup", Encode(ExampleAppTrace(100), EncodingNamed("v3")));

  MadeTrace small = ExampleAppTrace(1);
  std::erase_if(small.records, [](const MadeRecord& record) {
    return record.thread != 214 && record.thread != 221;
  });
  std::erase_if(small.methods, [&](const auto& method) {
    return std::ranges::count(small.records, method.first, &MadeRecord::method) == 0;
  });
  for (const char* name : {"v1-cpu", "v3-streaming", "v5-method-first-ns", "v5-time-first"}) {
    ExpectFixture(name, Encode(small, EncodingNamed(name)));
  }
}

}  // namespace
}  // namespace tracemill::art
