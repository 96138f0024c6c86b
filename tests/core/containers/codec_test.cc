#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "containers/compressor.h"
#include "containers/decompressor.h"
#include "tests/core/containers/packing.h"

namespace tracemill {
namespace {

using testing::HasSubstr;
using State = Decompressor::State;

std::vector<std::pair<Codec, std::string>> PackedLines() {
  const std::string text = NumberedLines(300);
  return {{Codec::kGzip, Gzipped(text)},
          {Codec::kZlib, Zlibbed(text)},
          {Codec::kRawDeflate, RawDeflated(text)},
          {Codec::kZstd, Zstded(text)},
          {Codec::kXz, ContainerFixture("lines.xz")}};
}

std::string Feed(Decompressor& decompressor, std::string_view packed, size_t piece, size_t room) {
  std::string text;
  std::vector<std::byte> output(room);
  for (size_t at = 0; at < packed.size(); at += piece) {
    Bytes input = AsBytes(packed.substr(at, piece));
    for (size_t size = room; size == room;) {
      size = decompressor.Run(input, output);
      text += AsText(Bytes(output).first(size));
    }
    EXPECT_TRUE(input.empty() || decompressor.state() == State::kDamaged);
  }
  return text;
}

TEST(Decompressor, TakesAndGivesPiecesOfAnySize) {
  for (const auto& [codec, packed] : PackedLines()) {
    for (const size_t piece : {1, 7, 100'000}) {
      for (const size_t room : {1, 64, 100'000}) {
        const auto decompressor = Decompressor::Create(codec);
        EXPECT_EQ(Feed(*decompressor, packed, piece, room), NumberedLines(300)) << CodecName(codec);
        EXPECT_EQ(decompressor->state(), State::kBetween) << CodecName(codec);
      }
    }
  }
}

TEST(Decompressor, ReadsStreamsThatFollowOneAnotherAsOne) {
  for (const auto& [codec, packed] : PackedLines()) {
    if (codec == Codec::kZlib || codec == Codec::kRawDeflate) continue;
    std::string twice = packed + std::string(4, '\0');
    twice += packed;
    EXPECT_EQ(Feed(*Decompressor::Create(codec), twice, 5, 64),
              NumberedLines(300) + NumberedLines(300));
  }
}

TEST(Decompressor, GivesAllOfAZstdFrameThatNeverEnds) {
  // A header with no size, and a raw block of five bytes that is not the last.
  const std::string frame = std::string("\x28\xb5\x2f\xfd\0\0\x28\0\0", 9) + "hello";
  const auto decompressor = Decompressor::Create(Codec::kZstd);
  EXPECT_EQ(Feed(*decompressor, frame, 3, 64), "hello");
  std::array<std::byte, 8> room{};
  Bytes nothing;
  for (int call = 0; call < 50; ++call) EXPECT_EQ(decompressor->Run(nothing, room), 0);
  EXPECT_EQ(decompressor->state(), State::kOpen);
}

TEST(Decompressor, KeepsTheZstdBlocksBeforeADamagedOne) {
  const std::string frame =
      std::string("\x28\xb5\x2f\xfd\0\0\x28\0\0", 9) + "hello\x2e\xff\xff....";
  for (const size_t room : {3, 64}) {
    const auto decompressor = Decompressor::Create(Codec::kZstd);
    EXPECT_EQ(Feed(*decompressor, frame, 100, room), "hello");
    EXPECT_EQ(decompressor->state(), State::kDamaged);
  }
}

TEST(Decompress, TakesExactlyTheLimitAndRefusesMoreOrLess) {
  const size_t size = NumberedLines(300).size();
  for (const auto& [codec, packed] : PackedLines()) {
    SCOPED_TRACE(CodecName(codec));
    const Bytes bytes = AsBytes(packed);
    EXPECT_EQ(AsText(Decompress(codec, bytes, size).value()), NumberedLines(300));
    EXPECT_EQ(Decompress(codec, bytes, ~size_t{0}).value().size(), size);
    EXPECT_THAT(Decompress(codec, bytes, size - 1).error().message, HasSubstr("limit"));
    EXPECT_THAT(Decompress(codec, bytes.first(bytes.size() - 1), size).error().message,
                HasSubstr("cut"));
  }
}

TEST(Decompress, NamesTheLimitOnTheWindow) {
  const std::string frame("\x28\xb5\x2f\xfd\0\xa0\x28\0\0", 9);
  EXPECT_THAT(Decompress(Codec::kZstd, AsBytes(frame), 100).error().message, HasSubstr("128 MiB"));
}

TEST(Decompress, DoesNotTakeAStreamWithADictionaryForDamaged) {
  const std::string frame("\x28\xb5\x2f\xfd\1\0\7\x28\0\0", 10);
  EXPECT_THAT(Decompress(Codec::kZstd, AsBytes(frame), 100).error().message,
              HasSubstr("dictionary"));
}

TEST(Decompress, DoesNotTakeAStreamWithARareFilterForDamaged) {
  // What `xz --powerpc --lzma2` starts with.
  const std::string stream(
      "\xfd\x37\x7a\x58\x5a\x00\x00\x04\xe6\xd6\xb4\x46\x02\x01\x05\x00\x21\x01\x16\x00\xa8\x55\x69"
      "\xd4",
      24);
  EXPECT_THAT(Decompress(Codec::kXz, AsBytes(stream), 100).error().message, HasSubstr("filter"));
}

TEST(Decompressor, PassesOverSkippableZstdFrames) {
  const std::string skippable("\x5a\x2a\x4d\x18\3\0\0\0xyz", 11);
  const std::string packed =
      absl::StrCat(skippable, Zstded("a"), skippable, Zstded("b"), skippable);
  for (const size_t piece : {1, 5, 100}) {
    const auto decompressor = Decompressor::Create(Codec::kZstd);
    EXPECT_EQ(Feed(*decompressor, packed, piece, 1), "ab");
    EXPECT_EQ(decompressor->state(), State::kBetween);
  }
}

std::string OurGzip(std::string_view text, size_t piece) {
  StringSink packed;
  const auto compressor = Compressor::Gzip(packed);
  for (size_t at = 0; at < text.size(); at += piece)
    compressor->Write(AsBytes(text.substr(at, piece)));
  compressor->Finish();
  return packed.text();
}

// Bytes of every value, and copies of every length from near and from beyond the window.
std::string Repetitive(size_t size) {
  std::mt19937 random(size);
  std::string text;
  while (text.size() < size) {
    text += static_cast<char>(random());
    const size_t distance =
        1 + (random() % std::min<size_t>(text.size(), size_t{1} << (random() % 18)));
    for (size_t left = random() % 3 == 0 ? random() % 300 : 0; left > 0; --left) {
      text += text[text.size() - distance];
    }
  }
  return text.substr(0, size);
}

TEST(Gzip, ZlibReadsItBack) {
  for (const size_t size : {0, 1, 3, 4, 5, 259, 5'000, 600'000}) {
    const std::string text = Repetitive(size);
    for (const size_t piece : {size_t{1'001}, size + 1}) {
      EXPECT_TRUE(AsText(Decompress(Codec::kGzip, AsBytes(OurGzip(text, piece)), size).value()) ==
                  text);
    }
  }
}

TEST(Gzip, IsOneMemberOfOneStream) {
  const std::string text = NumberedLines(100'000);
  const std::string packed = OurGzip(text, 100'000);
  const std::string stream = packed.substr(10, packed.size() - 18);
  EXPECT_TRUE(AsText(Decompress(Codec::kRawDeflate, AsBytes(stream), text.size()).value()) == text);
  EXPECT_LT(packed.size(), text.size() / 2);
}

TEST(Gzip, HasRoomForInputThatDoesNotCompress) {
  std::mt19937 random(1);
  std::string text(1'100'000, '\0');
  for (char& byte : text) byte = static_cast<char>(144 + (random() % 112));  // Nine bits each.
  EXPECT_TRUE(
      AsText(Decompress(Codec::kGzip, AsBytes(OurGzip(text, text.size())), text.size()).value()) ==
      text);
}

}  // namespace
}  // namespace tracemill
