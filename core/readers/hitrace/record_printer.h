#pragma once

#include <array>
#include <string>

#include "base/diagnostics.h"
#include "model/events/event_batch.h"
#include "readers/hitrace/event_output.h"
#include "readers/hitrace/print/event_format.h"
#include "readers/hitrace/print/interpreter.h"

namespace tracemill::hitrace {

// What pid 0 is called on every line.
inline constexpr std::string_view kIdleThreadName = "<idle>";

// The rest of a longer body is left out. No record of a 4 KB page comes near it.
inline constexpr size_t kMaxBodySize = 16 << 10;

// The four flag columns, from a record's common fields.
inline std::array<char, 4> FlagColumns(uint64_t flags, uint64_t preempt_count) {
  enum Flag : uint8_t {
    kIrqsOff = 0x01,
    kNoIrqSupport = 0x02,
    kNeedsReschedule = 0x04,
    kHardIrq = 0x08,
    kSoftIrq = 0x10,
    kPreemptReschedule = 0x20,
    kNonMaskable = 0x40,
  };
  const auto bit = [flags](Flag flag, size_t value) { return (flags & flag) != 0 ? value : 0; };
  return {".dXd"[bit(kIrqsOff, 1) | bit(kNoIrqSupport, 2)],
          ".npN"[bit(kNeedsReschedule, 1) | bit(kPreemptReschedule, 2)],
          ".hsHzZzZ"[bit(kHardIrq, 1) | bit(kSoftIrq, 2) | bit(kNonMaskable, 4)],
          ".123456789abcdef"[preempt_count & 0xf]};
}

// Gives the records of one format their name and body.
class RecordPrinter {
 public:
  // With no print format, or one that cannot be evaluated, it lists the fields. It needs `keys`
  // to give fields.
  RecordPrinter(EventFormat format, uint8_t long_size, StringTable* keys = nullptr);

  std::string_view name() const { return name_; }

  // The name lasts as long as the printer.
  void Name(TraceEvent& event) const {
    event.is_mark = is_mark_;
    event.name = name_;
  }

  // The body or the fields are kept in `batch`. Where it cannot give fields, it gives the body.
  void Print(Bytes record, Interpreter& interpreter, EventBatch& batch, TraceEvent& event,
             Detail detail = Detail::kText);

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
