#include "base/scan.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "base/proto_fields.h"

namespace tracemill {
namespace {

TEST(Scan, FindsTheFirstOfAByteInTextOfEverySize) {
  for (size_t size = 0; size < 50; ++size) {
    // On the heap, so that the sanitizer sees a read past it.
    std::vector<char> text(size, 'a');
    EXPECT_EQ(scan::Find({text.data(), size}, '|'), size);
    for (size_t at = size; at-- > 0;) {
      text[at] = '|';
      EXPECT_EQ(scan::Find({text.data(), size}, '|'), at) << size;
    }
  }
}

TEST(ReadVarint, AgreesWithReadUleb) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::byte> bytes(random() % 14);
    for (std::byte& byte : bytes)
      byte = static_cast<std::byte>(random() | (random() % 4 == 0 ? 0 : 0x80));
    ByteReader quick(bytes);
    ByteReader plain(bytes);
    ASSERT_EQ(ReadVarint(quick), plain.ReadUleb());
    ASSERT_EQ(quick.remaining(), plain.remaining());
    ASSERT_EQ(quick.ok(), plain.ok());
  }
}

}  // namespace
}  // namespace tracemill
