#pragma once

#include <array>
#include <deque>

#include "base/byte_reader.h"
#include "base/diagnostics.h"
#include "readers/hitrace/event_output.h"
#include "readers/hitrace/raw/raw_index.h"

namespace tracemill::hitrace {

// What the pages of all CPUs have in common, and what was met in them.
struct PageContext {
  Source& source;
  PageKind kind;
  uint8_t long_size;  // The kernel's.
  Losses& losses;
  Diagnostics& diagnostics;
  uint64_t pages_read = 0;
};

// Walks the records of one CPU, which are in time order.
class CpuRecords {
 public:
  CpuRecords(PageContext& context, const std::deque<PageRun>& runs)
      : context_(context), runs_(runs) {}
  CpuRecords(const CpuRecords&) = delete;
  CpuRecords& operator=(const CpuRecords&) = delete;

  // Moves to the page's next record. The earlier ones stay valid. False at its end.
  bool Advance();

  // Then, and at the start: moves to the first record of a further page. False at the end.
  bool TurnPage();

  Nanoseconds time() const { return time_; }
  Bytes record() const { return record_; }
  FileOffset page_offset() const { return page_offset_; }

 private:
  bool LoadPage();
  void OpenLinuxPage(ByteReader in);
  bool TakeHongMengRecord();
  bool TakeLinuxRecord();

  PageContext& context_;
  const std::deque<PageRun>& runs_;
  size_t run_ = 0;
  uint64_t page_in_run_ = 0;
  FileOffset page_offset_{};
  std::array<std::byte, kPageSize> page_{};
  ByteReader rest_{{}};  // Of the page's records.
  Nanoseconds page_time_{};
  Nanoseconds time_{};
  Bytes record_;
};

}  // namespace tracemill::hitrace
