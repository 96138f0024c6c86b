#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace tracemill {

// For tables of millions of plain entries. It grows a page at a time, so entries never move. A
// vector copies itself as it grows, and wasm never gives the old copies back to the system.
template <typename T>
class PagedVector {
 public:
  T& operator[](uint32_t index) { return pages_[index / kPageSize][index % kPageSize]; }
  const T& operator[](uint32_t index) const { return pages_[index / kPageSize][index % kPageSize]; }
  uint32_t size() const { return size_; }

  // New entries are zero.
  void GrowTo(uint32_t size) {
    size_ = std::max(size_, size);
    while (pages_.size() * kPageSize < size_) [[unlikely]]
      AddPage();
  }

  void Append(const T& value) {
    if (size_ % kPageSize == 0) [[unlikely]]
      AddPage();
    (*this)[size_++] = value;
  }

 private:
  static constexpr uint32_t kPageSize = 1 << 12;

  [[gnu::noinline]] void AddPage() { pages_.push_back(std::make_unique<T[]>(kPageSize)); }

  std::vector<std::unique_ptr<T[]>> pages_;
  uint32_t size_ = 0;
};

}  // namespace tracemill
