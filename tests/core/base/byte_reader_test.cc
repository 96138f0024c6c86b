#include "base/byte_reader.h"

#include <gtest/gtest.h>

#include <limits>

namespace tracemill {
namespace {

using std::string_view_literals::operator""sv;

TEST(ByteReader, ReadsLittleEndianFields) {
  ByteReader in(AsBytes("\x01\x02\x03\x04\x05\x06"));
  EXPECT_EQ(in.Read<uint16_t>(), 0x0201);
  EXPECT_EQ(in.Read<uint32_t>(), 0x06050403U);
  EXPECT_TRUE(in.ok());
  EXPECT_TRUE(in.empty());
}

TEST(ByteReader, YieldsZerosAfterAnOverrun) {
  ByteReader in(AsBytes("\x01\x02\x03"));
  EXPECT_EQ(in.Read<uint32_t>(), 0U);
  EXPECT_EQ(in.Read<uint8_t>(), 0);
  EXPECT_FALSE(in.ok());
}

TEST(ByteReader, RejectsACountWhoseByteSizeWrapsToZero) {
  ByteReader in(AsBytes("12345678"));
  EXPECT_TRUE(in.Take(uint64_t{1} << 61, 8).empty());
  EXPECT_FALSE(in.ok());
}

TEST(ByteReader, EndsACStringAtItsNulOrAtTheEnd) {
  ByteReader in(AsBytes("ab\0cd"sv));
  EXPECT_EQ(in.ReadCString(), "ab");
  EXPECT_EQ(in.ReadCString(), "cd");
  EXPECT_TRUE(in.ok());
}

TEST(ByteReader, ReadsLeb128) {
  ByteReader in(AsBytes("\xe5\x8e\x26\xc0\xbb\x78\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f"));
  EXPECT_EQ(in.ReadUleb(), 624485U);
  EXPECT_EQ(in.ReadSleb(), -123456);
  EXPECT_EQ(in.ReadSleb(), std::numeric_limits<int64_t>::min());
  EXPECT_TRUE(in.ok());
}

TEST(ByteReader, RejectsALeb128ThatIsCutOrTooLong) {
  for (const std::string_view bytes :
       {"\x80"sv, "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"sv}) {
    ByteReader in(AsBytes(bytes));
    in.ReadUleb();
    EXPECT_FALSE(in.ok());
  }
}

}  // namespace
}  // namespace tracemill
