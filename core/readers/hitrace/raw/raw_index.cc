#include "readers/hitrace/raw/raw_index.h"

#include "base/byte_reader.h"

namespace tracemill::hitrace {
namespace {

constexpr size_t kSectionHeaderSize = 8;
constexpr uint8_t kFirstPageSection = 4;
constexpr uint8_t kLastPageSection = 29;
constexpr size_t kCpuInHongMengPage = 16;
constexpr uint64_t kMaxRunPages = UINT16_MAX;

// Small between sections, whose pages are mostly hopped over.
constexpr size_t kHeaderWindow = size_t{32} << 10;
constexpr size_t kPageWindow = size_t{1} << 20;
constexpr uint64_t kBytesPerStep = uint64_t{4} << 20;  // No more than a host reads ahead.

constexpr Problem kCutShort{
    "hitrace.cut-short", Severity::kWarning,
    "the file is cut short, and only its whole pages were read",
    "Thread names come last in the file, so they may be missing. Copy it from the device again."};
constexpr Problem kPartPage{"hitrace.part-pages", Severity::kWarning,
                            "sections end inside a page, which was left out",
                            "Copy the file from the device again, as binary data."};
constexpr Problem kUnknownSection{"hitrace.unknown-sections", Severity::kNote,
                                  "sections of an unknown type were skipped", ""};
constexpr Problem kLargeTable{
    "hitrace.large-tables", Severity::kWarning,
    "tables were skipped, since the file's formats, names and symbols pass 64 MB",
    "Copy the file from the device again, as binary data."};

}  // namespace

RawIndex::RawIndex(Source& source, PageKind kind, Diagnostics& diagnostics)
    : cursor_(source, FileOffset{kRawHeaderSize}, SourceCursor::kToEnd, kHeaderWindow),
      kind_(kind),
      diagnostics_(diagnostics) {}

Work RawIndex::Step() {
  const FileOffset end = cursor_.offset() + kBytesPerStep;
  while (cursor_.offset() < end && !cursor_.empty()) {
    if (page_bytes_left_ > 0) {
      AddPages();
    } else {
      ReadSectionHeader();
    }
  }
  return cursor_.empty() ? Work::kDone : Work::kMore;
}

void RawIndex::ReadSectionHeader() {
  const FileOffset at = cursor_.offset();
  const Bytes header = cursor_.Take(kSectionHeaderSize);
  section_type_ = ReadField<uint8_t>(header, 0);
  const uint64_t stated_size = ReadField<uint32_t>(header, 4);
  const uint64_t size = std::min(stated_size, cursor_.remaining());
  const bool is_cut = header.size() < kSectionHeaderSize || size < stated_size;
  if (is_cut) diagnostics_.Add(kCutShort, {.count = 0, .at = at});

  if (section_type_ >= kFirstPageSection && section_type_ <= kLastPageSection) {
    page_bytes_left_ = size;
    if (!is_cut && size % kPageSize != 0) diagnostics_.Add(kPartPage, {.at = at});
  } else if (section_type_ == 0 || section_type_ >= tables_.size()) {
    if (size > 0) diagnostics_.Add(kUnknownSection, {.at = at});
    cursor_.Skip(size);
  } else if (size > kMaxTableBytes - table_bytes_) {
    diagnostics_.Add(kLargeTable, {.at = at});
    cursor_.Skip(size);
  } else {
    std::string_view text = AsText(cursor_.Take(static_cast<size_t>(size)));
    if (is_cut) text = text.substr(0, text.rfind('\n') + 1);  // Half a number would be a wrong one.
    table_bytes_ += text.size();
    std::string& table = tables_[section_type_];
    if (!table.empty() && !table.ends_with('\n')) table += '\n';
    table += text;
  }
}

void RawIndex::AddPages() {
  uint64_t count = std::min(page_bytes_left_ / kPageSize, kMaxRunPages);
  if (count == 0) return cursor_.Skip(std::exchange(page_bytes_left_, 0));
  size_t cpu = section_type_ - kFirstPageSection;
  if (kind_ == PageKind::kHongMeng) {
    count = 1;
    Bytes page = cursor_.Peek(0);
    if (page.size() < kPageSize)
      page = cursor_.Peek(static_cast<size_t>(std::min<uint64_t>(page_bytes_left_, kPageWindow)));
    cpu = ReadField<uint8_t>(page, kCpuInHongMengPage);
  }
  if (cpu >= runs_by_cpu_.size()) runs_by_cpu_.resize(cpu + 1);
  std::deque<PageRun>& runs = runs_by_cpu_[cpu];
  const uint64_t offset = Raw(cursor_.offset());
  if (!runs.empty() && runs.back().offset + (runs.back().count * kPageSize) == offset &&
      runs.back().count + count <= kMaxRunPages) {
    runs.back().count += count;
  } else {
    runs.push_back({.offset = offset, .count = count});
  }
  page_count_ += count;
  page_bytes_left_ -= count * kPageSize;
  cursor_.Skip(count * kPageSize);
}

}  // namespace tracemill::hitrace
