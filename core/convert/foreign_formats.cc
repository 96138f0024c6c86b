#include "convert/foreign_formats.h"

#include <algorithm>
#include <string_view>

#include "base/byte_reader.h"
#include "re2/re2.h"

namespace tracemill {
namespace {

struct ForeignFormat {
  std::string_view pattern;  // Searched for in the file's head, byte by byte.
  std::string_view message;
  std::string_view remedy;
};

constexpr std::string_view kOpenInPerfetto = "Open it as it is at https://ui.perfetto.dev.";

constexpr ForeignFormat kForeignFormats[] = {
    {R"(\A\s*\z)", "the file is empty",
     "Check that the recorder finished, and copy the file again."},
    {R"(\A\x00+\z)", "the file starts with nothing but zeros",
     "The recorder was stopped before it wrote a header, or the copy failed. Record again."},
    {R"(\A\x00?([\t\r\n -~]\x00){16})", "this is UTF-16 text with no byte order mark",
     "Save it as UTF-8."},
    {R"(\A\x10\x00\x04\x46\x78\x54\x16\x00)", "this is an FXT trace, which Tracemill only writes",
     kOpenInPerfetto},
    {R"re(\A\s*[\[{](?s:.*)"(traceEvents|ph)"\s*:)re", "this is a Chrome JSON trace",
     kOpenInPerfetto},
    {R"(\A\s*\{\s*"meta"\s*:)", "this is a Firefox Profiler profile",
     "Open it as it is at https://profiler.firefox.com."},
    {R"((?m)^ *\S.* +\d+(/\d+)? +(\[\d+\] +)?\d+\.\d+: +(\d+ +)?(\S+:)?\s+[0-9a-f]+ \S)",
     "this is the text of `perf script`",
     "Give the perf.data that it was made from, or open the text at https://profiler.firefox.com."},
};

struct ForeignArchive {
  size_t offset;
  std::string_view magic;
  std::string_view message;
};

constexpr ForeignArchive kForeignArchives[] = {
    {257, "ustar", "this is a tar archive"},           {0, "7z\xbc\xaf", "this is a 7z archive"},
    {0, "Rar!\x1a", "this is a RAR archive"},          {4, "1AY&SY", "this is a bzip2 archive"},
    {0, "\x04\x22\x4d\x18", "this is an LZ4 archive"},
};

// A Perfetto trace has no magic number: it is field 1 over and over, each a message that is not
// empty.
bool IsPerfettoTrace(Bytes head) {
  constexpr uint8_t kPacketTag = 0x0a;
  constexpr int kEnoughPackets = 3;
  ByteReader in(head);
  int packets = 0;
  for (; packets < kEnoughPackets && !in.empty(); ++packets) {
    if (in.Read<uint8_t>() != kPacketTag) return false;
    const uint64_t size = in.ReadUleb();
    if (size == 0) return false;
    in.Skip(size);
  }
  return packets > 1 || in.ok();
}

}  // namespace

Status CheckNoForeignArchive(Bytes head) {
  for (const auto& [offset, magic, message] : kForeignArchives) {
    if (head.size() > offset && AsText(head).substr(offset).starts_with(magic)) {
      return Fail(std::string(message), "Unpack it first, or pack its files as a zip.");
    }
  }
  return Ok();
}

Status CheckHowSaved(Bytes head) {
  TM_TRY(CheckNoForeignArchive(head));
  const std::string_view text = AsText(head);
  const auto is_in_line = [](char c) { return static_cast<uint8_t>(c) >= ' ' || c == '\t'; };
  if (text.contains('\r') &&
      std::ranges::all_of(text, [&](char c) { return c == '\r' || is_in_line(c); })) {
    return Fail("the lines of this text end in CR alone", "Save it with LF or CRLF line ends.");
  }
  return Ok();
}

Error ExplainUnreadable(Bytes head) {
  if (const Status saved = CheckHowSaved(head); !saved) return saved.error();
  for (const auto& [pattern, message, remedy] : kForeignFormats) {
    if (RE2::PartialMatch(AsText(head), RE2(pattern, RE2::Latin1))) {
      return Fail(std::string(message), std::string(remedy)).error();
    }
  }
  if (IsPerfettoTrace(head)) {
    return Fail("this is a Perfetto protobuf trace", std::string(kOpenInPerfetto)).error();
  }
  return Fail("this is no recording that Tracemill knows",
              "Give a perf.data, a simpleperf report or branch list, an ART method trace, an "
              "htrace, ftrace text or a pprof profile. If it is one, copy it from the device "
              "again, as binary data.")
      .error();
}

}  // namespace tracemill
