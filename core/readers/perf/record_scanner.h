#pragma once

#include <memory>
#include <vector>

#include "base/diagnostics.h"
#include "base/source_cursor.h"
#include "containers/decompressor.h"
#include "readers/perf/file_header.h"
#include "readers/perf/record.h"

namespace tracemill::perf {

// Cuts a section into records, in file order: decompressed, joined, and without the payloads that
// follow some. Most readers want a RecordStream instead.
class RecordScanner {
 public:
  static constexpr size_t kMaxRecordSize = size_t{64} << 20;
  static constexpr uint64_t kMaxCompressionRatio = 5'000;

  RecordScanner(Source& source, Section section, Diagnostics& diagnostics,
                size_t window_size = SourceCursor::kDefaultWindow)
      : cursor_(source, section.offset, section.size, window_size),
        window_size_(window_size),
        diagnostics_(diagnostics) {}

  // Does a bounded amount of work. False if that gave no record, as at the end.
  bool Next(Record& record);

  bool done() const { return done_; }
  uint64_t remaining() const { return cursor_.remaining(); }

 private:
  bool NextInFile(Record& record);
  bool NextInflated(Record& record);
  void Inflate();
  bool Unwrap(Record& record);
  bool Join(Record& record);
  void SkipPayload(const Record& record);
  bool Stop(const Problem& problem, FileOffset at);

  SourceCursor cursor_;
  size_t window_size_;
  Diagnostics& diagnostics_;
  bool done_ = false;

  std::unique_ptr<Decompressor> zstd_;  // A file's compressed records are one stream.
  bool is_inflating_ = false;
  FileOffset compressed_at_{};
  Bytes compressed_;
  std::vector<std::byte> window_;
  Bytes inflated_;  // The unread part of the window.
  uint64_t compressed_total_ = 0;
  uint64_t inflated_total_ = 0;

  std::vector<std::byte> parts_;
  std::vector<std::byte> joined_;
};

}  // namespace tracemill::perf
