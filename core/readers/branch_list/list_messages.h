#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/scratch.h"
#include "base/source_cursor.h"
#include "containers/decompressor.h"

namespace tracemill {

// The messages of a branch list, one after another. A compressed one is unpacked to scratch.
class ListMessages {
 public:
  static constexpr size_t kUnpackedAtOnce = size_t{256} << 10;

  enum class Found : uint8_t { kNothingYet, kMessage, kDamage, kEnd };

  static bool Recognize(Bytes head);
  static Result<ListMessages> Open(std::shared_ptr<Source> file, Scratch& scratch);

  // Goes towards the next message, by at most kUnpackedAtOnce bytes of work.
  Result<Found> Step();

  // After kMessage, until the next step.
  Source& message() const { return *message_; }

  // Where the message at hand lies in the file.
  FileOffset begin() const { return begin_; }
  FileOffset end() const { return end_; }

 private:
  enum class Layout : uint8_t { kOneMessage, kChunked, kCompressed };

  struct Unpacking {
    SourceCursor packed;
    uint64_t limit;
    std::unique_ptr<Decompressor> zstd;
    std::shared_ptr<ScratchFile> unpacked;
  };

  ListMessages(std::shared_ptr<Source> file, Scratch& scratch, Layout layout, FileOffset first)
      : file_(std::move(file)), scratch_(&scratch), layout_(layout), end_(first) {}

  Found Unpack(Unpacking& unpacking);

  std::shared_ptr<Source> file_;
  Scratch* scratch_;
  Layout layout_;
  FileOffset begin_{};
  FileOffset end_;
  std::shared_ptr<Source> message_;
  std::optional<Unpacking> unpacking_;
  std::vector<std::byte> buffer_;
};

}  // namespace tracemill
