#pragma once

#include <optional>
#include <vector>

#include "base/put_varint.h"
#include "base/scratch.h"
#include "model/ids.h"

namespace tracemill {

// Every slice of a timeline that has become coarse, in the host's storage at about 9 bytes each.
// The blocks know their times, so a zoom reads only those around it.
class SliceArchive {
 public:
  static constexpr size_t kDefaultBlockSize = size_t{1} << 20;

  struct Slice {
    Nanoseconds begin{};
    Nanoseconds end{};
    FrameId frame{};
    uint32_t track = 0;
    uint32_t depth = 0;
  };

  // The storage is the archive's alone, and must outlive it.
  explicit SliceArchive(Storage& storage, size_t block_size = kDefaultBlockSize)
      : storage_(storage), block_size_(block_size) {}

  void Add(const Slice& slice) {
    if (buffer_.size() - open_.size < kMaxSliceSize) [[unlikely]]
      MakeRoom();
    // Threads take turns, so a time can be before the last. The sign goes in the lowest bit.
    const uint64_t step = slice.end - std::exchange(last_end_, slice.end);
    uint8_t* at = PutVarint(step << 1 ^ -(step >> 63), buffer_.data() + open_.size);
    at = PutVarint(slice.end - slice.begin, at);
    at = PutVarint(slice.depth, PutVarint(slice.track, PutVarint(Raw(slice.frame), at)));
    open_.size = static_cast<size_t>(at - buffer_.data());
    open_.begin = std::min(open_.begin, slice.begin);
    open_.end = std::max(open_.end, slice.end);
  }

  // After the last Add.
  void Flush();

  // The first block from `first` on that may hold slices of this time.
  std::optional<size_t> FindBlock(size_t first, Nanoseconds begin, Nanoseconds end) const;

  // Refills `slices`, in the order in which they were added. False if the storage has lost them.
  bool Read(size_t block, std::vector<Slice>& slices);

  // In bytes: of the blocks before this one, and of all.
  uint64_t SizeBefore(size_t block) const {
    return block < blocks_.size() ? Raw(blocks_[block].offset) : size();
  }
  uint64_t size() const { return Raw(open_.offset); }

 private:
  static constexpr size_t kMaxSliceSize = 5 * kMaxVarintSize;

  struct Block {
    FileOffset offset{};
    size_t size = 0;
    Nanoseconds begin{UINT64_MAX};
    Nanoseconds end{};
  };

  void MakeRoom();

  Storage& storage_;
  size_t block_size_;
  std::vector<Block> blocks_;
  Block open_;
  Nanoseconds last_end_{};
  std::vector<uint8_t> buffer_;
};

}  // namespace tracemill
