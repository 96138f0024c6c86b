#include "base/source.h"

#include <algorithm>

namespace tracemill {

uint64_t Source::Available(FileOffset offset, uint64_t length) const {
  return Raw(offset) < size() ? std::min(length, size() - Raw(offset)) : 0;
}

std::vector<std::byte> Source::ReadBytes(FileOffset offset, size_t length) {
  std::vector<std::byte> bytes(static_cast<size_t>(Available(offset, length)));
  bytes.resize(ReadAt(offset, bytes));
  return bytes;
}

size_t MemorySource::ReadAt(FileOffset offset, MutableBytes into) {
  const auto length = static_cast<size_t>(Available(offset, into.size()));
  if (length > 0) std::copy_n(&bytes_[static_cast<size_t>(offset)], length, into.begin());
  return length;
}

size_t SliceSource::ReadAt(FileOffset offset, MutableBytes into) {
  const auto length = static_cast<size_t>(Available(offset, into.size()));
  return length > 0 ? whole_->ReadAt(begin_ + Raw(offset), into.first(length)) : 0;
}

}  // namespace tracemill
