#include "readers/hitrace/record_printer.h"

#include "readers/hitrace/event_output.h"
#include "readers/hitrace/print/print_compiler.h"

namespace tracemill::hitrace {
namespace {

constexpr Problem kListed{"hitrace.fields-listed", Severity::kNote,
                          "events are written as a list of their fields",
                          "Their print format needs more of the kernel than the file has, or is "
                          "past a limit. No value is lost."};
constexpr Problem kCut{"hitrace.long-events", Severity::kWarning, "events were cut to 16,384 bytes",
                       ""};
constexpr Problem kUndescribed{"hitrace.undescribed-events", Severity::kWarning,
                               "events of kinds that the file does not describe were left out",
                               "hitrace saves formats only for the events of its own tags. Record "
                               "as text to keep the others."};

enum Flag : uint8_t {
  kIrqsOff = 0x01,
  kNoIrqSupport = 0x02,
  kNeedsReschedule = 0x04,
  kHardIrq = 0x08,
  kSoftIrq = 0x10,
  kPreemptReschedule = 0x20,
  kNonMaskable = 0x40,
};

}  // namespace

std::array<char, 4> FlagColumns(uint64_t flags, uint64_t preempt_count) {
  const auto bit = [flags](Flag flag, size_t value) { return (flags & flag) != 0 ? value : 0; };
  return {".dXd"[bit(kIrqsOff, 1) | bit(kNoIrqSupport, 2)],
          ".npN"[bit(kNeedsReschedule, 1) | bit(kPreemptReschedule, 2)],
          ".hsHzZzZ"[bit(kHardIrq, 1) | bit(kSoftIrq, 2) | bit(kNonMaskable, 4)],
          ".123456789abcdef"[preempt_count & 0xf]};
}

RecordPrinter::RecordPrinter(EventFormat format, uint8_t long_size)
    : name_(format.name), is_mark_(IsMarkName(name_)) {
  if (is_mark_) name_ = kMarkEvent;
  if (name_ == "sched_switch_lite" || name_ == "sched_wakeup_lite") name_.resize(name_.rfind('_'));
  // Linux would put the caller before the mark, where no viewer takes it.
  if (format.name == "print" && format.Find("buf") != nullptr)
    format.print_format = R"("%s", REC->buf)";
  std::optional<Program> program = CompilePrintFormat(format, long_size);
  has_failed_ = !program && !format.print_format.empty();
  program_ = program ? std::move(*program) : CompileFieldList(std::move(format), long_size);
}

void RecordPrinter::Print(Bytes record, Interpreter& interpreter, EventBatch& batch,
                          TraceEvent& event) {
  const std::span<char> room = batch.Room().first(kMaxBodySize);
  const size_t size = interpreter.Run(program_, record, event.cpu, room);
  event.body = batch.Keep(CleanText(room.first(size)));
  ++printed_;
  if (size == kMaxBodySize) ++cut_;
}

void RecordPrinter::Report(Diagnostics& diagnostics) const {
  if (has_failed_ && printed_ > 0) diagnostics.Add(kListed, {.count = printed_, .detail = name_});
  if (cut_ > 0) diagnostics.Add(kCut, {.count = cut_, .detail = name_});
}

void ReportUndescribed(uint64_t count, Diagnostics& diagnostics) {
  if (count > 0) diagnostics.Add(kUndescribed, {.count = count});
}

}  // namespace tracemill::hitrace
