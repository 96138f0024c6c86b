#include "base/cached_source.h"

#include <algorithm>

namespace tracemill {

size_t CachedSource::ReadAt(FileOffset offset, MutableBytes into) {
  if (into.size() >= block_size_) return inner_->ReadAt(offset, into);
  const auto wanted = static_cast<size_t>(Available(offset, into.size()));
  size_t done = 0;
  while (done < wanted) {
    const uint64_t position = Raw(offset) + done;
    const Bytes block = Load(position / block_size_);
    const auto within = static_cast<size_t>(position % block_size_);
    if (within >= block.size()) break;
    const size_t length = std::min(wanted - done, block.size() - within);
    std::copy_n(&block[within], length, &into[done]);
    done += length;
  }
  return done;
}

Bytes CachedSource::Load(uint64_t index) {
  auto found = std::ranges::find(blocks_, index, &Block::index);
  if (found == blocks_.end()) {
    if (blocks_.size() == max_blocks_) blocks_.pop_back();
    blocks_.push_back({index, inner_->ReadBytes(FileOffset{index * block_size_}, block_size_)});
    found = blocks_.end() - 1;
  }
  std::rotate(blocks_.begin(), found, found + 1);
  return blocks_.front().bytes;
}

}  // namespace tracemill
