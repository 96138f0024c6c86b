#pragma once

#include <memory>
#include <vector>

#include "base/source.h"

namespace tracemill {

// Serves small scattered reads from the blocks used last. Reads of a block or more pass through.
class CachedSource final : public Source {
 public:
  explicit CachedSource(std::shared_ptr<Source> inner, size_t block_size = size_t{64} << 10,
                        size_t max_blocks = 16)
      : inner_(std::move(inner)), block_size_(block_size), max_blocks_(max_blocks) {}

  uint64_t size() const override { return inner_->size(); }
  size_t ReadAt(FileOffset offset, MutableBytes into) override;

 private:
  struct Block {
    uint64_t index;
    std::vector<std::byte> bytes;
  };

  Bytes Load(uint64_t index);

  std::shared_ptr<Source> inner_;
  size_t block_size_;
  size_t max_blocks_;
  std::vector<Block> blocks_;  // Most recently used first.
};

}  // namespace tracemill
