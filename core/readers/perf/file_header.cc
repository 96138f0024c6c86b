#include "readers/perf/file_header.h"

#include <algorithm>
#include <optional>

#include "base/byte_reader.h"
#include "containers/unpack.h"

namespace tracemill::perf {
namespace {

constexpr std::string_view kMagic = "PERFILE2";
constexpr std::string_view kBigEndianMagic = "2ELIFREP";
constexpr std::string_view kFirstVersionMagic = "PERFFILE";
constexpr size_t kPipeHeaderSize = 16;
constexpr size_t kHeaderSize = 104;
constexpr uint64_t kMinAttrSize = 64;
constexpr uint64_t kMaxAttrSize = 4096;
constexpr uint64_t kSectionSize = 16;

Section ReadSection(ByteReader& in) { return {in.Read<FileOffset>(), in.Read<uint64_t>()}; }

// The header for attr entries at `first`, if their id sections exactly fill the room before them.
std::optional<FileHeader> HeaderForAttrsAt(Bytes head, size_t first) {
  const uint64_t attr_size = ReadField<uint32_t>(head, first + 4);
  if (attr_size < kMinAttrSize || attr_size > kMaxAttrSize) return std::nullopt;
  ByteReader in(head.subspan(first));
  for (FileOffset ids_end{kHeaderSize}; ids_end != FileOffset{first};) {
    in.Skip(attr_size);
    const Section ids = ReadSection(in);
    if (!in.ok() || ids.offset != ids_end) return std::nullopt;
    ids_end = ids.end();
  }
  const Section attrs{FileOffset{first}, head.size() - first - in.remaining()};
  FileHeader header{
      .attr_entry_size = attr_size + kSectionSize, .attrs = attrs, .data = {attrs.end(), 0}};
  header.features.set(Raw(Feature::kMetaInfo));
  return header;
}

// simpleperf writes its header last, so one that was killed leaves zeros there, followed by the
// ids, the attrs and the records.
std::optional<FileHeader> RebuildHeader(Bytes head) {
  if (head.size() < kHeaderSize || AsText(head).find_first_not_of('\0') < kHeaderSize) {
    return std::nullopt;
  }
  for (size_t first = kHeaderSize + 8; first < head.size(); first += 8) {
    if (auto header = HeaderForAttrsAt(head, first)) return header;
  }
  return std::nullopt;
}

Result<FileHeader> ParseHeader(Bytes head) {
  if (auto rebuilt = RebuildHeader(head)) return *rebuilt;
  ByteReader in(head);
  const std::string_view magic = in.TakeText(kMagic.size());
  if (magic == kBigEndianMagic) {
    return Fail("this perf.data is from a big-endian machine, which is not supported",
                "Read it with Linux perf.");
  }
  if (magic == kFirstVersionMagic) {
    return Fail("this perf.data has the first version of the format, which is not supported",
                "Record again with Linux perf 3.4 or later.");
  }
  if (magic != kMagic) return Damaged({}, "the recording does not start with a perf.data header");
  if (in.Read<uint64_t>() == kPipeHeaderSize) {
    return FileHeader{.is_pipe = true, .data = {FileOffset{kPipeHeaderSize}, 0}};
  }
  FileHeader header{
      .attr_entry_size = in.Read<uint64_t>(), .attrs = ReadSection(in), .data = ReadSection(in)};
  in.Skip(kSectionSize);
  const Bytes bits = in.Take(header.features.size() / 8);
  if (!in.ok()) return Damaged(FileOffset{head.size()}, "the file ends within its header");
  for (size_t bit = 0; bit < header.features.size(); ++bit) {
    header.features[bit] = (std::to_integer<unsigned>(bits[bit / 8]) >> (bit % 8) & 1) != 0;
  }
  if (header.attr_entry_size < kMinAttrSize + kSectionSize ||
      header.attr_entry_size > kMaxAttrSize) {
    return Damaged(FileOffset{kPipeHeaderSize}, "the header gives its events an impossible size");
  }
  return header;
}

}  // namespace

bool IsPerfData(Bytes head) {
  const std::string_view magic = AsText(head).substr(0, kMagic.size());
  return magic == kMagic || magic == kBigEndianMagic || magic == kFirstVersionMagic ||
         RebuildHeader(head).has_value();
}

Result<FileHeader> ReadFileHeader(Source& source) {
  FileHeader header = TM_TRY(ParseHeader(source.ReadBytes({}, kHeadSize)));
  const uint64_t available = source.Available(header.data.offset, source.size());
  // With no records at all, a finished file has its table of features there.
  const bool has_no_records = ReadField<FileOffset>(source.ReadBytes(header.data.offset, 8), 0) ==
                              header.data.offset + header.features.count() * kSectionSize;
  if ((header.data.size == 0 && !has_no_records) || header.data.size > available) {
    header.data.size = available;
    header.is_unfinished = !header.is_pipe;
  }
  return header;
}

}  // namespace tracemill::perf
