#pragma once

#include <memory>
#include <vector>

#include "base/types.h"

namespace tracemill {

// A file that can be read anywhere. In a browser each read costs about a millisecond however small,
// so read in bulk (SourceCursor) or through a CachedSource.
class Source {
 public:
  virtual ~Source() = default;
  virtual uint64_t size() const = 0;

  // Returns how much was read: less than asked only at the end, or if the host could not read.
  // The host reports its own failures, so treat both as the end of the file.
  virtual size_t ReadAt(FileOffset offset, MutableBytes into) = 0;

  // How many of `length` bytes at `offset` the file has.
  uint64_t Available(FileOffset offset, uint64_t length) const;

  // Allocates no more than the file holds. Callers bound `length`, as files can outgrow memory.
  std::vector<std::byte> ReadBytes(FileOffset offset, size_t length);
};

class MemorySource final : public Source {
 public:
  explicit MemorySource(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}
  explicit MemorySource(Bytes bytes) : bytes_(bytes.begin(), bytes.end()) {}

  uint64_t size() const override { return bytes_.size(); }
  size_t ReadAt(FileOffset offset, MutableBytes into) override;

 private:
  std::vector<std::byte> bytes_;
};

// A part of another source, cut to what that has, with offsets of its own.
class SliceSource final : public Source {
 public:
  SliceSource(std::shared_ptr<Source> whole, FileOffset begin, uint64_t length)
      : whole_(std::move(whole)), begin_(begin), size_(whole_->Available(begin, length)) {}

  uint64_t size() const override { return size_; }
  size_t ReadAt(FileOffset offset, MutableBytes into) override;

 private:
  std::shared_ptr<Source> whole_;
  FileOffset begin_;
  uint64_t size_;
};

}  // namespace tracemill
