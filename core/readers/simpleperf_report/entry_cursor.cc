#include "readers/simpleperf_report/entry_cursor.h"

#include "base/byte_reader.h"

namespace tracemill::simpleperf_report {

Bytes EntryCursor::Next() {
  const FileOffset at = cursor_.offset();
  ByteReader head(cursor_.Take(sizeof(uint32_t)));
  const auto size = head.Read<uint32_t>();
  if (head.ok() && size <= kMaxEntrySize) {
    if (const Bytes entry = cursor_.Take(size); entry.size() == size) return entry;
  }
  broken_at_ = at;
  return {};
}

}  // namespace tracemill::simpleperf_report
