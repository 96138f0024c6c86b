// What a loader knows of a file that has no section headers.
#include <algorithm>

#include "symbols/elf/elf_file.h"

namespace tracemill {
namespace {

// Version 1, then the encodings that all linkers use: of the table's address, relative to itself;
// of the number of functions; and of their entries' addresses, relative to the header.
constexpr std::string_view kUsualFrameHeader = "\x01\x1b\x03\x3b";
constexpr uint64_t kMaxFrameHeaderSize = uint64_t{64} << 20;

const ElfSegment* SegmentAt(const std::vector<ElfSegment>& segments, ElfAddress address) {
  const auto found = std::ranges::find_if(segments, [address](const ElfSegment& segment) {
    return address - segment.address < segment.file_size;
  });
  return found == segments.end() ? nullptr : &*found;
}

}  // namespace

void ElfFile::ImplySections() {
  for (const ElfSegment& segment : segments_) {
    if (!segment.is_code || segment.file_size == 0) continue;
    sections_.push_back({.type = SectionType::kProgramBits,
                         .flags = ElfSection::kAllocated | ElfSection::kExecutable,
                         .address = Raw(segment.address),
                         .offset = segment.offset,
                         .size = segment.file_size});
  }
  ImplyFrameTable();
  if (const ElfSegment* segment = SegmentAt(segments_, arm_index_.address);
      segment != nullptr && arm_index_.file_size > 0) {
    Imply(".ARM.exidx", arm_index_.address, arm_index_.file_size);
    // Nothing says where the longer entries are, but linkers put them beside the index.
    Imply(".ARM.extab", segment->address, segment->file_size);
  }
}

// The table need not have an end mark, so it ends with the last entry that the header lists.
void ElfFile::ImplyFrameTable() {
  const std::vector<std::byte> header = source_->ReadBytes(
      frame_header_.offset,
      static_cast<size_t>(std::min(frame_header_.file_size, kMaxFrameHeaderSize)));
  ByteReader in(header);
  if (in.TakeText(kUsualFrameHeader.size()) != kUsualFrameHeader) return;
  const auto relative = [this](int64_t distance) {
    return frame_header_.address + static_cast<uint64_t>(distance);
  };
  const ElfAddress start = relative(in.Read<int32_t>()) + kUsualFrameHeader.size();
  ElfAddress last = start;
  for (ByteReader pairs(in.Take(in.Read<uint32_t>(), 2 * sizeof(int32_t))); !pairs.empty();) {
    pairs.Skip(sizeof(int32_t));
    last = std::max(last, relative(pairs.Read<int32_t>()));
  }
  const ElfSegment* const segment = SegmentAt(segments_, last);
  if (segment == nullptr) return;
  const auto length = ReadField<uint32_t>(
      source_->ReadBytes(segment->offset + (last - segment->address), sizeof(uint32_t)), 0);
  Imply(".eh_frame", start, (last - start) + sizeof length + length);
}

void ElfFile::Imply(std::string_view name, ElfAddress address, uint64_t size) {
  const ElfSegment* const segment = SegmentAt(segments_, address);
  if (segment == nullptr) return;
  sections_.push_back({.name = name,
                       .type = SectionType::kProgramBits,
                       .flags = ElfSection::kAllocated,
                       .address = Raw(address),
                       .offset = segment->offset + (address - segment->address),
                       .size = size});
}

}  // namespace tracemill
