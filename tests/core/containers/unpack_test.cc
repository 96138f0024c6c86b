#include "containers/unpack.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/core/containers/packing.h"

namespace tracemill {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Unpacking : public testing::Test {
 protected:
  // The content, or the error's message.
  std::string Unpacked(const PackedFile& file) {
    const auto content = Unpack(file, scratch, diagnostics);
    if (!content) return content.error().message;
    return std::string(AsText((*content)->ReadBytes({}, (*content)->size())));
  }
  std::string Unpacked(std::string_view bytes) { return Unpacked(PackedFileOf(bytes)); }

  Scratch scratch;
  Diagnostics diagnostics;
};

std::string Utf16(std::u16string_view text, bool is_big_endian = false) {
  std::string bytes;
  for (char16_t unit : u"\ufeff" + std::u16string(text)) {
    if (is_big_endian) unit = std::byteswap(unit);
    bytes += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
  }
  return bytes;
}

TEST_F(Unpacking, APlainFileIsUsedAsItIs) {
  for (const char* text : {"", "x", "plain text\n"}) {
    const PackedFile file = PackedFileOf(text);
    EXPECT_EQ(Unpack(file, scratch, diagnostics).value(), file.source);
  }
}

TEST_F(Unpacking, WrappingsComeOffInAnyOrder) {
  const std::string text = NumberedLines(20'000);
  for (const std::string& file :
       {Gzipped(text), Zlibbed(text), Zstded(text), "\xef\xbb\xbf" + text, "TRACE:\r\n" + text,
        "TRACE:\n" + Zlibbed(text), "capturing trace... done\nTRACE:\n" + Zlibbed(text),
        Zstded(Gzipped("\xef\xbb\xbfTRACE:\n" + text)),
        Gzipped(Utf16(std::u16string(text.begin(), text.end())))}) {
    EXPECT_TRUE(Unpacked(file) == text);
    EXPECT_TRUE(AsText(ReadUnpackedHead(PackedFileOf(file)).value()) == text.substr(0, kHeadSize));
  }
  EXPECT_EQ(Unpacked(ContainerFixture("lines.xz")), NumberedLines(300));
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
}

TEST_F(Unpacking, TextThatStartsLikeZlibStaysText) {
  for (const char* start : {"x^", "HK", "XG", "8O", "(S", "hC"}) {
    for (const char* rest : {"", "2", "K\n", "-1234 [000] 1.0: tracing_mark_write: B|1|主线程\n"}) {
      const std::string text = std::string(start) + rest;
      EXPECT_EQ(Unpacked(text), text);
    }
  }
}

TEST_F(Unpacking, BinaryDataThatStartsLikeZlibButDoesNotInflateStaysAsItIs) {
  const std::string bytes = "\x78\x9c\x07\x01\x02\x03";
  EXPECT_EQ(Unpacked(bytes), bytes);
}

TEST_F(Unpacking, Utf16KeepsPairsWholeAcrossWindows) {
  std::u16string wide = u"a";
  std::string narrow = "a";
  for (int count = 0; count < 30'000; ++count) {
    wide += u"😀é";
    narrow += "😀é";
  }
  EXPECT_TRUE(Unpacked(Utf16(wide)) == narrow);
  EXPECT_TRUE(Unpacked(Utf16(wide, /*is_big_endian=*/true)) == narrow);
}

TEST_F(Unpacking, HalfPairsOfUtf16DoNotEndTheText) {
  EXPECT_THAT(Unpacked(Utf16(u"\xdc00" + std::u16string(50'001, u'\xd800') + u"-end") + "x"),
              testing::EndsWith("end"));
}

TEST_F(Unpacking, ACutStreamGivesWhatCameBefore) {
  const std::string text = NumberedLines(20'000);
  const std::string packed = Gzipped(text);
  const std::string content = Unpacked(packed.substr(0, packed.size() / 2));
  EXPECT_GT(content.size(), text.size() / 3);
  EXPECT_TRUE(text.starts_with(content));
  EXPECT_TRUE(diagnostics.Has("unpack.cut"));
  EXPECT_EQ(Unpacked(packed.substr(0, 11)), "the gzip data is cut short before any of its content");
}

TEST_F(Unpacking, AWrongChecksumIsReportedAlsoForAZipMember) {
  std::string packed = Gzipped("text");
  packed[packed.size() - 5] ^= 1;
  EXPECT_EQ(Unpacked(packed), "text");
  EXPECT_TRUE(diagnostics.Has("unpack.damaged"));

  diagnostics = {};
  PackedFile member = PackedFileOf(RawDeflated("text"));
  member.is_raw_deflate = true;
  member.crc = 1;
  EXPECT_EQ(Unpacked(member), "text");
  EXPECT_TRUE(diagnostics.Has("unpack.damaged"));
}

TEST_F(Unpacking, BytesAfterTheStreamAreReportedUnlessTheyAreZeros) {
  EXPECT_EQ(Unpacked(Gzipped("text") + std::string(512, '\0')), "text");
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
  EXPECT_EQ(Unpacked(Gzipped("text") + "more"), "text");
  EXPECT_TRUE(diagnostics.Has("unpack.stray-bytes"));
}

TEST_F(Unpacking, TakesTheMostWrappingsAndRefusesOneMore) {
  std::string file = "text";
  for (size_t count = 0; count < kMaxWrappings; ++count) file = Gzipped(file);
  EXPECT_EQ(Unpacked(file), "text");
  EXPECT_THAT(Unpacked(Gzipped(file)), HasSubstr("limit of 8 times"));
}

TEST(UnpackedHead, ReadsLittleOfALargeFile) {
  struct Endless final : Source {
    uint64_t size() const override { return uint64_t{5} << 30; }
    size_t ReadAt(FileOffset /*offset*/, MutableBytes into) override {
      std::ranges::fill(into, std::byte{'a'});
      ++reads;
      return into.size();
    }
    int reads = 0;
  };
  const auto source = std::make_shared<Endless>();
  EXPECT_THAT(std::string(AsText(ReadUnpackedHead({"big", source}).value())), StartsWith("aaa"));
  EXPECT_EQ(source->reads, 1);
}

}  // namespace
}  // namespace tracemill
