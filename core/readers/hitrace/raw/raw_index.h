// A raw file is a 12-byte header and then sections: a type, three pad bytes, a 32-bit length, data.
// The tables follow the pages that need them, so the whole file is surveyed first.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "base/source_cursor.h"

namespace tracemill::hitrace {

inline constexpr size_t kRawHeaderSize = 12;
inline constexpr size_t kPageSize = 4096;

enum class PageKind : uint8_t { kLinux, kHongMeng };

// The sections that hold text.
enum class Table : uint8_t {
  kEventFormats = 1,
  kThreadNames = 2,
  kTgids = 3,
  kPageHeader = 30,
  kKernelStrings = 31,
  kKallsyms = 32,
  kBaseInfo = 33,
};

// Pages of one CPU that follow one another.
struct PageRun {
  uint64_t offset : 48;
  uint64_t count : 16;
};

class RawIndex {
 public:
  static constexpr size_t kMaxTableBytes = size_t{64} << 20;  // Of all tables together.

  RawIndex(Source& source, PageKind kind, Diagnostics& diagnostics);

  Work Step();
  FileOffset offset() const { return cursor_.offset(); }

  std::string_view table(Table table) const { return tables_[Raw(table)]; }
  const std::deque<std::deque<PageRun>>& runs_by_cpu() const { return runs_by_cpu_; }
  uint64_t page_count() const { return page_count_; }

 private:
  void ReadSectionHeader();
  void AddPages();

  SourceCursor cursor_;
  PageKind kind_;
  Diagnostics& diagnostics_;
  uint8_t section_type_ = 0;
  uint64_t page_bytes_left_ = 0;  // In the section.
  size_t table_bytes_ = 0;
  std::array<std::string, Raw(Table::kBaseInfo) + 1> tables_;
  std::deque<std::deque<PageRun>> runs_by_cpu_;
  uint64_t page_count_ = 0;
};

}  // namespace tracemill::hitrace
