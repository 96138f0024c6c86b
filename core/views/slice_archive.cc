#include "views/slice_archive.h"

#include "base/proto_fields.h"

namespace tracemill {

void SliceArchive::MakeRoom() {
  Flush();
  buffer_.resize(block_size_ + kMaxSliceSize);
}

void SliceArchive::Flush() {
  if (open_.size == 0) return;
  storage_.WriteAt(open_.offset, std::as_bytes(std::span(buffer_).first(open_.size)));
  blocks_.push_back(open_);
  open_ = {.offset = open_.offset + open_.size};
  last_end_ = {};
}

std::optional<size_t> SliceArchive::FindBlock(size_t first, Nanoseconds begin,
                                              Nanoseconds end) const {
  for (size_t index = first; index < blocks_.size(); ++index) {
    if (blocks_[index].begin <= end && blocks_[index].end >= begin) return index;
  }
  return std::nullopt;
}

bool SliceArchive::Read(size_t block, std::vector<Slice>& slices) {
  const MutableBytes bytes = std::as_writable_bytes(std::span(buffer_).first(blocks_[block].size));
  if (storage_.ReadAt(blocks_[block].offset, bytes) < bytes.size()) return false;
  slices.clear();
  Nanoseconds end{};
  for (ByteReader in(bytes); !in.empty();) {
    const uint64_t step = ReadVarint(in);
    end = end + (step >> 1 ^ -(step & 1));
    slices.push_back({.begin = end - ReadVarint(in),
                      .end = end,
                      .frame = static_cast<FrameId>(ReadVarint(in)),
                      .track = static_cast<uint32_t>(ReadVarint(in)),
                      .depth = static_cast<uint32_t>(ReadVarint(in))});
  }
  return true;
}

}  // namespace tracemill
