#include "base/source.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "base/cached_source.h"
#include "base/scratch.h"
#include "base/sink.h"
#include "base/source_cursor.h"
#include "tests/core/support/string_storage.h"

namespace tracemill {
namespace {

constexpr std::string_view kText = "the quick brown fox jumps over the lazy dog";

std::shared_ptr<Source> TextSource() { return std::make_shared<MemorySource>(AsBytes(kText)); }

void ExpectEveryRangeReads(Source& source, std::string_view text) {
  ASSERT_EQ(source.size(), text.size());
  for (size_t offset = 0; offset <= text.size(); ++offset) {
    for (size_t length = 0; length <= text.size() + 1; ++length) {
      ASSERT_EQ(AsText(source.ReadBytes(FileOffset{offset}, length)), text.substr(offset, length));
    }
  }
  EXPECT_TRUE(source.ReadBytes(FileOffset{~uint64_t{0}}, 2).empty());
}

// Claims more than it can give, as a file does that shrinks while it is read.
class ShrunkSource final : public Source {
 public:
  uint64_t size() const override { return uint64_t{5} << 30; }
  size_t ReadAt(FileOffset offset, MutableBytes into) override {
    return text_.ReadAt(offset, into);
  }

 private:
  MemorySource text_{AsBytes(kText)};
};

TEST(SliceSource, IsCutToItsWhole) {
  SliceSource slice(TextSource(), FileOffset{4}, ~uint64_t{0});
  ExpectEveryRangeReads(slice, kText.substr(4));
}

TEST(CachedSource, ReadsAcrossBlocksAndEvictions) {
  CachedSource cached(TextSource(), 7, 2);
  ExpectEveryRangeReads(cached, kText);
}

TEST(SourceCursor, TakesAndSkipsAcrossWindows) {
  std::mt19937 random(1);
  const auto source = TextSource();
  for (int round = 0; round < 200; ++round) {
    SourceCursor cursor(*source, FileOffset{2}, 38, 1 + (random() % 9));
    for (size_t at = 2; at < 40;) {
      ASSERT_EQ(cursor.offset(), FileOffset{at});
      const size_t size = random() % 12;
      if (random() % 3 == 0) {
        cursor.Skip(size);
      } else {
        ASSERT_EQ(AsText(cursor.Take(size)), kText.substr(0, 40).substr(at, size));
      }
      at += size;
    }
    EXPECT_TRUE(cursor.empty());
  }
}

TEST(SourceCursor, EndsWhereTheSourceFails) {
  ShrunkSource source;
  SourceCursor cursor(source);
  EXPECT_EQ(AsText(cursor.Take(100)), kText);
  EXPECT_TRUE(cursor.empty());
}

TEST(SinkBuffer, KeepsOrderAcrossChunks) {
  StringSink sink;
  SinkBuffer buffer(sink, 4);
  buffer.Append("ab");
  buffer.Put(uint32_t{0x66656463});
  buffer.Append("longer than a chunk");
  buffer.Flush();
  EXPECT_EQ(sink.text(), "abcdeflonger than a chunk");
}

TEST(Scratch, SpillsInterleavedFilesPastItsBudget) {
  StringStorage storage;
  Scratch scratch(&storage, 11, 8);
  const auto first = scratch.Create();
  const auto second = scratch.Create();
  for (size_t at = 0; at < kText.size(); at += 3) {
    first->Write(AsBytes(kText.substr(at, 3)));
    second->Write(AsBytes(kText.substr(at, 1)));
  }
  EXPECT_FALSE(storage.held.empty());
  ExpectEveryRangeReads(*first, kText);
  ExpectEveryRangeReads(*second, "t i o xusv ea g");
}

TEST(Scratch, ReusesTheStorageOfFilesThatAreGone) {
  StringStorage storage;
  Scratch scratch(&storage, 0, 8);
  for (int round = 0; round < 10; ++round) scratch.Create()->Write(AsBytes(kText));
  EXPECT_LE(storage.held.size(), 48U);
}

}  // namespace
}  // namespace tracemill
