// Room for what must be read again but cannot seek, or is too large for memory.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/sink.h"
#include "base/source.h"

namespace tracemill {

// The host's one temporary file. As with a Sink, the host reports its own failures.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual void WriteAt(FileOffset offset, Bytes bytes) = 0;
  virtual size_t ReadAt(FileOffset offset, MutableBytes into) = 0;
};

class ScratchFile;

// Shares a memory budget, and past it the host's storage, among any number of files. It must
// outlive them. With no storage, everything stays in memory.
class Scratch {
 public:
  // Small beside the 80 MB that any job takes, so that a longer recording adds little to the peak.
  static constexpr size_t kDefaultMemoryBudget = size_t{20} << 20;
  static constexpr size_t kDefaultExtent = size_t{4} << 20;

  explicit Scratch(Storage* storage = nullptr, size_t memory_budget = kDefaultMemoryBudget,
                   size_t extent_size = kDefaultExtent)
      : storage_(storage), memory_budget_(memory_budget), extent_size_(extent_size) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::shared_ptr<ScratchFile> Create();

 private:
  friend class ScratchFile;

  FileOffset TakePlace();

  Storage* storage_;
  size_t memory_budget_;
  size_t extent_size_;
  uint64_t memory_used_ = 0;
  FileOffset storage_end_{};
  std::vector<FileOffset> free_places_;
};

// Appended to in chunks (through a SinkBuffer), and readable at any time.
class ScratchFile final : public Source, public Sink {
 public:
  explicit ScratchFile(Scratch& scratch) : scratch_(scratch) {}
  ~ScratchFile() override;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  uint64_t size() const override { return size_; }
  size_t ReadAt(FileOffset offset, MutableBytes into) override;
  void Write(Bytes chunk) override;

 private:
  struct Extent {
    std::vector<std::byte> memory;
    std::optional<FileOffset> place;  // In storage, where it is not in memory.
  };

  void Append(Extent& extent, size_t within, Bytes bytes);

  Scratch& scratch_;
  std::vector<Extent> extents_;
  uint64_t size_ = 0;
};

}  // namespace tracemill
