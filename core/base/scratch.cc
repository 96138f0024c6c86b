#include "base/scratch.h"

#include <algorithm>

namespace tracemill {

std::shared_ptr<ScratchFile> Scratch::Create() { return std::make_shared<ScratchFile>(*this); }

FileOffset Scratch::TakePlace() {
  if (free_places_.empty()) return std::exchange(storage_end_, storage_end_ + extent_size_);
  const FileOffset place = free_places_.back();
  free_places_.pop_back();
  return place;
}

ScratchFile::~ScratchFile() {
  for (const Extent& extent : extents_) {
    scratch_.memory_used_ -= extent.memory.size();
    if (extent.place) scratch_.free_places_.push_back(*extent.place);
  }
}

size_t ScratchFile::ReadAt(FileOffset offset, MutableBytes into) {
  const size_t extent_size = scratch_.extent_size_;
  const auto wanted = static_cast<size_t>(Available(offset, into.size()));
  size_t done = 0;
  while (done < wanted) {
    const uint64_t position = Raw(offset) + done;
    const Extent& extent = extents_[static_cast<size_t>(position / extent_size)];
    const auto within = static_cast<size_t>(position % extent_size);
    const MutableBytes part = into.subspan(done, std::min(wanted - done, extent_size - within));
    if (!extent.place) {
      std::copy_n(&extent.memory[within], part.size(), part.begin());
    } else if (scratch_.storage_->ReadAt(*extent.place + within, part) < part.size()) {
      break;
    }
    done += part.size();
  }
  return done;
}

void ScratchFile::Write(Bytes chunk) {
  while (!chunk.empty()) {
    const auto within = static_cast<size_t>(size_ % scratch_.extent_size_);
    if (within == 0) extents_.emplace_back();
    const Bytes part = chunk.first(std::min(chunk.size(), scratch_.extent_size_ - within));
    Append(extents_.back(), within, part);
    size_ += part.size();
    chunk = chunk.subspan(part.size());
  }
}

void ScratchFile::Append(Extent& extent, size_t within, Bytes bytes) {
  const bool fits = scratch_.memory_used_ + bytes.size() <= scratch_.memory_budget_;
  if (!extent.place && (fits || scratch_.storage_ == nullptr)) {
    extent.memory.insert(extent.memory.end(), bytes.begin(), bytes.end());
    scratch_.memory_used_ += bytes.size();
    return;
  }
  if (!extent.place) {
    extent.place = scratch_.TakePlace();
    const std::vector<std::byte> moved = std::exchange(extent.memory, {});
    scratch_.memory_used_ -= moved.size();
    if (!moved.empty()) scratch_.storage_->WriteAt(*extent.place, moved);
  }
  scratch_.storage_->WriteAt(*extent.place + within, bytes);
}

}  // namespace tracemill
