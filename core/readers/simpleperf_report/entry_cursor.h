#pragma once

#include <optional>

#include "base/source_cursor.h"

namespace tracemill::simpleperf_report {

inline constexpr size_t kHeaderSize = 12;

// Cuts a report into its messages. Each has a u32 size before it, and a size of 0 ends the file.
class EntryCursor {
 public:
  static constexpr size_t kMaxEntrySize = size_t{64} << 20;

  explicit EntryCursor(Source& source) : cursor_(source, FileOffset{kHeaderSize}) {}

  // Empty at the end. The bytes last until the next call.
  Bytes Next();

  FileOffset offset() const { return cursor_.offset(); }

  // Where the entries ended, if that was not at their end mark.
  std::optional<FileOffset> broken_at() const { return broken_at_; }

 private:
  SourceCursor cursor_;
  std::optional<FileOffset> broken_at_;
};

}  // namespace tracemill::simpleperf_report
