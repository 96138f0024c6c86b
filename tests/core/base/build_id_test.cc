#include "base/build_id.h"

#include <gtest/gtest.h>

namespace tracemill {
namespace {

TEST(BuildId, EqualsItsPaddedForm) {
  const BuildId id = BuildId::FromHex("0x0123456789abcd00");
  EXPECT_EQ(id.Hex(), "0123456789abcd00");
  EXPECT_EQ(id.PaddedHex(), "0123456789abcd00000000000000000000000000");
  EXPECT_EQ(id, BuildId::FromHex(id.PaddedHex()));
}

TEST(BuildId, IsCutToTwentyBytes) {
  EXPECT_EQ(BuildId(AsBytes("12345678901234567890abc")), BuildId(AsBytes("12345678901234567890")));
}

TEST(BuildId, IsEmptyForZerosAndForOtherText) {
  EXPECT_TRUE(BuildId::FromHex("00000000").empty());
  EXPECT_TRUE(BuildId::FromHex("not hex!").empty());
  EXPECT_TRUE(BuildId::FromHex("01\xf0\xa1").empty());
}

}  // namespace
}  // namespace tracemill
