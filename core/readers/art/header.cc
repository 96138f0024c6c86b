#include "readers/art/header.h"

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"

namespace tracemill::art {
namespace {

constexpr std::string_view kMagic = "SLOW";
constexpr size_t kFullSize = 32;
constexpr size_t kShortestSize = 16;
constexpr unsigned kStreamingBits = 0xf0;
constexpr unsigned kLastVersion = 5;

constexpr size_t kOneClockRecord = 10;
constexpr size_t kTwoClockRecord = 14;
constexpr size_t kLongestRecord = 64;

Failure Mangled(std::string_view what) {
  return Fail(absl::StrCat("the method trace's binary part is damaged: ", what),
              "This happens when a trace is saved as text, by an editor or by `adb shell cat`. "
              "Copy it from the device again with `adb pull`.");
}

Failure CutInHeader() {
  return Fail("the method trace ends inside its header",
              "Stop the recording before you copy the file, and copy it again.");
}

//  0 "SLOW"   4 u16 version   6 u16 offset of the data   8 u64 start time   16 u16 record size
Result<Header> ReadFixedFields(Header header, Bytes bytes, FileOffset at) {
  const auto size = ReadField<uint16_t>(bytes, 6);
  header.data_offset = at + size;
  header.start_time = ReadField<uint64_t>(bytes, 8);
  header.record_size = header.version == 1 ? kOneClockRecord - 1 : kOneClockRecord;
  if (header.version == 3) {
    if (bytes.size() < kShortestSize + 2) return CutInHeader();
    header.record_size = ReadField<uint16_t>(bytes, 16);
    if (header.record_size < kOneClockRecord || header.record_size > kLongestRecord) {
      return Mangled(absl::StrCat("its records claim to have ", header.record_size, " bytes each"));
    }
  }
  if (size < kShortestSize) return Mangled("its records start inside its header");
  header.has_two_clocks = header.record_size >= kTwoClockRecord;
  return header;
}

//  0 "SLOW"   4 u16 version   6 u64 start time   14 u64 counter at the start   22 u64 its frequency
Result<Header> ReadPacketFields(Header header, Bytes bytes, FileOffset at) {
  if (bytes.size() < kFullSize) return CutInHeader();
  header.data_offset = at + kFullSize;
  header.start_time = ReadField<uint64_t>(bytes, 6);
  header.start_counter = ReadField<uint64_t>(bytes, 14);
  header.counter_frequency = ReadField<uint64_t>(bytes, 22);
  header.layout = header.counter_frequency == 0 ? Layout::kMethodFirst : Layout::kTimeFirst;
  header.has_two_clocks = header.version == 5;
  return header;
}

}  // namespace

// Versions that do not exist yet are taken too, so that they are refused by number.
bool StartsWithHeader(Bytes head) {
  const unsigned version = ReadField<uint16_t>(head, kMagic.size()) & ~kStreamingBits;
  return AsText(head).starts_with(kMagic) && version < 16;
}

Result<Header> ReadHeader(SourceCursor& in, bool follows_key_text) {
  if (in.empty()) {
    return Fail("this is the key text of a method trace, with no records after it",
                "If it is a .sec file, give the trace of the same name instead. If it is a .key "
                "file, append its .data file to it. Otherwise copy the trace again.");
  }
  const Bytes bytes = in.Peek(kFullSize);
  if (bytes.size() < kShortestSize) return CutInHeader();
  if (!StartsWithHeader(bytes)) return Mangled("it has no header");

  const unsigned field = ReadField<uint16_t>(bytes, kMagic.size());
  const bool is_streaming = (field & kStreamingBits) != 0;
  const Header header{.layout = is_streaming ? Layout::kStreaming : Layout::kClassic,
                      .version = field & ~kStreamingBits};
  if (header.version == 0 || header.version > kLastVersion ||
      (is_streaming && header.version == 1)) {
    return Fail(absl::StrCat("the method trace has the unknown version 0x", absl::Hex(field)),
                "Tracemill reads versions 1 to 5. Record again with the default format.");
  }
  if (!header.has_fixed_records()) return ReadPacketFields(header, bytes, in.offset());
  if (!is_streaming && !follows_key_text) {
    return Fail("these are the records of a method trace, with no key text before them",
                "Join its two halves, as in `cat NAME.key NAME.data > NAME.trace`.");
  }
  return ReadFixedFields(header, bytes, in.offset());
}

}  // namespace tracemill::art
