#pragma once

#include <deque>
#include <memory>

#include "base/scratch.h"
#include "containers/compressor.h"

namespace tracemill {

// One message of a branch list. It waits in scratch, since lengths come before what they measure.
class ListMessage {
 public:
  // The old layout's one message has its magic within it, and no length.
  ListMessage(Scratch& scratch, bool is_compressed, bool has_length)
      : scratch_(scratch),
        bodies_(scratch.Create()),
        is_to_be_packed_(is_compressed),
        is_length_due_(has_length) {}

  uint64_t size() const { return size_; }

  void Append(Bytes bytes);

  // Makes a field of all that was appended since the last one.
  void EndField(uint32_t number);

  // After the last field, until it is done.
  Work Send(SinkBuffer& out);

 private:
  Work Pack();
  Work Pour(SinkBuffer& out);

  Scratch& scratch_;
  std::shared_ptr<ScratchFile> bodies_;
  FileOffset field_start_{};  // In `bodies_`.
  std::deque<std::shared_ptr<Source>> pieces_;
  FileOffset poured_{};  // Of the first piece.
  uint64_t size_ = 0;
  bool is_to_be_packed_;
  bool is_length_due_;
  std::shared_ptr<ScratchFile> packed_;
  std::unique_ptr<Compressor> zstd_;
};

}  // namespace tracemill
