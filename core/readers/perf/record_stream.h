#pragma once

#include <optional>

#include "base/diagnostics.h"
#include "base/scratch.h"
#include "readers/perf/record_scanner.h"
#include "readers/perf/record_sorter.h"
#include "readers/perf/recording.h"

namespace tracemill::perf {

enum class RecordOrder : uint8_t {
  kFile,
  kTime,  // Stable. A record with no time comes when it is read.
};

// The order in which a recording's records take effect: time for Linux perf, else the file's.
RecordOrder NaturalOrder(const Recording& recording);

// One pass over a recording's records, those of simpleperf's init_map first. They come
// decompressed and joined; unknown ones are counted and left out. A step of a reader is:
//
//   while (const Record* record = stream.Next()) ...
//   return stream.done() ? Work::kDone : Work::kMore;
class RecordStream {
 public:
  // Damage is reported on every pass, so give all but one pass a Diagnostics of their own.
  RecordStream(Recording& recording, RecordOrder order, Scratch& scratch, Diagnostics& diagnostics);

  // Null at the end, and once after every few megabytes. The record lasts until the next call.
  const Record* Next();

  bool done() const { return done_; }
  double progress() const;

 private:
  bool Advance();
  bool Scan();
  void Scanned();

  Recording& recording_;
  Diagnostics& diagnostics_;
  std::optional<RecordScanner> scanner_;
  bool in_init_map_ = false;
  std::optional<RecordSorter> sorter_;
  Nanoseconds latest_{};
  Nanoseconds latest_before_round_{};
  Record record_;
  size_t work_ = 0;
  Occurrence unknown_{.count = 0};
  bool is_scanned_ = false;
  bool done_ = false;
};

}  // namespace tracemill::perf
