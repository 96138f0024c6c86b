#pragma once

#include <array>
#include <string>

#include "base/diagnostics.h"
#include "model/events/event_batch.h"
#include "readers/hitrace/print/event_format.h"
#include "readers/hitrace/print/interpreter.h"

namespace tracemill::hitrace {

// What pid 0 is called on every line.
inline constexpr std::string_view kIdleThreadName = "<idle>";

// The rest of a longer body is left out. No record of a 4 KB page comes near it.
inline constexpr size_t kMaxBodySize = 16 << 10;

// The four flag columns, from a record's common fields.
std::array<char, 4> FlagColumns(uint64_t flags, uint64_t preempt_count);

// Gives the records of one format their name and body.
class RecordPrinter {
 public:
  // With no print format, or one that cannot be evaluated, it lists the fields.
  RecordPrinter(EventFormat format, uint8_t long_size);

  // The name lasts as long as the printer.
  void Name(TraceEvent& event) const {
    event.is_mark = is_mark_;
    event.name = name_;
  }

  // The body is kept in `batch`.
  void Print(Bytes record, Interpreter& interpreter, EventBatch& batch, TraceEvent& event);

  void Report(Diagnostics& diagnostics) const;

 private:
  std::string name_;
  bool is_mark_;
  bool has_failed_ = false;
  Program program_;
  uint64_t printed_ = 0;
  uint64_t cut_ = 0;
};

// For records whose number has no format.
void ReportUndescribed(uint64_t count, Diagnostics& diagnostics);

}  // namespace tracemill::hitrace
