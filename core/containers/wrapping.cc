#include "containers/wrapping.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/byte_reader.h"
#include "base/text.h"

namespace tracemill {
namespace {

using std::string_view_literals::operator""sv;

bool IsText(std::string_view text) {
  const auto is_binary = [](char byte) { return byte >= 0 && byte < '\t'; };
  constexpr size_t kCutCharacter = 3;
  return std::ranges::none_of(text, is_binary) &&
         (IsValidUtf8(text) ||
          (text.size() > 64 && ValidUtf8(text).size() + kCutCharacter >= text.size()));
}

// One pair of bytes in a thousand is a zlib header, "x^" and "HK" among them. So what follows must
// be no text, and must inflate.
bool IsZlib(Bytes probe) {
  const uint16_t header = std::byteswap(ReadField<uint16_t>(probe, 0));
  constexpr uint16_t kMethodAndDictionary = 0x8f20;
  if ((header & kMethodAndDictionary) != 0x0800 || header % 31 != 0) return false;
  Bytes trial = probe.first(std::min<size_t>(probe.size(), 512));
  if (IsText(AsText(trial))) return false;
  const auto decompressor = Decompressor::Create(Codec::kZlib);
  std::array<std::byte, 512> output{};
  const size_t size = decompressor->Run(trial, output);
  if (decompressor->fault() == Decompressor::Fault::kCorrupt) return false;
  return size > 0 || decompressor->state() != Decompressor::State::kOpen;
}

bool IsZstd(Bytes probe) {
  const auto magic = ReadField<uint32_t>(probe, 0);
  constexpr uint32_t kSkippableFrame = 0x184d'2a50;  // pzstd starts with one.
  return magic == 0xfd2f'b528 || (magic & ~0xfU) == kSkippableFrame;
}

// `atrace -z` and `hitrace -z` print their progress, and then the stream, to standard output.
std::optional<Wrapping> FindZlibBelowConsoleLines(Bytes probe) {
  const std::string_view text = AsText(probe);
  const size_t line_end = text.find("\nx\x9c");
  if (line_end == std::string_view::npos || !IsText(text.substr(0, line_end)) ||
      !IsZlib(probe.subspan(line_end + 1))) {
    return std::nullopt;
  }
  return Wrapping{.prefix_size = line_end + 1, .codec = Codec::kZlib};
}

}  // namespace

std::optional<Wrapping> FindWrapping(Bytes probe) {
  const std::string_view text = AsText(probe);
  if (text.starts_with("\x1f\x8b\x08")) return Wrapping{.codec = Codec::kGzip};
  if (text.starts_with("\xfd\x37zXZ\0"sv)) return Wrapping{.codec = Codec::kXz};
  if (IsZstd(probe)) return Wrapping{.codec = Codec::kZstd};
  if (IsZlib(probe)) return Wrapping{.codec = Codec::kZlib};
  if (text.starts_with("\xff\xfe")) return Wrapping{.prefix_size = 2, .utf16 = std::endian::little};
  if (text.starts_with("\xfe\xff")) return Wrapping{.prefix_size = 2, .utf16 = std::endian::big};
  for (const std::string_view prefix : {"\xef\xbb\xbf"sv, "TRACE:\n"sv, "TRACE:\r\n"sv}) {
    if (text.starts_with(prefix)) return Wrapping{.prefix_size = prefix.size()};
  }
  return FindZlibBelowConsoleLines(probe);
}

}  // namespace tracemill
