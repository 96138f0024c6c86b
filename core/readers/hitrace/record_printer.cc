#include "readers/hitrace/record_printer.h"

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

}  // namespace

RecordPrinter::RecordPrinter(EventFormat format, uint8_t long_size, StringTable* keys)
    : name_(format.name), is_mark_(IsMarkName(name_)) {
  if (is_mark_) name_ = kMarkEvent;
  if (name_ == "sched_switch_lite" || name_ == "sched_wakeup_lite") name_.resize(name_.rfind('_'));
  // Linux would put the caller before the mark, where no viewer takes it.
  if (format.name == "print" && format.Find("buf") != nullptr)
    format.print_format = R"("%s", REC->buf)";
  format.name = name_;
  std::optional<Program> program = CompilePrintFormat(format, long_size, keys);
  has_failed_ = !program && !format.print_format.empty();
  program_ = program ? std::move(*program) : CompileFieldList(std::move(format), long_size, keys);
}

void RecordPrinter::Print(Bytes record, Interpreter& interpreter, EventBatch& batch,
                          TraceEvent& event, Detail detail) {
  const std::span<char> room = batch.Room().first(kMaxBodySize);
  ++printed_;
  if (detail == Detail::kFields && program_.field_count > 0) {
    const size_t size = interpreter.Run(program_, record, event.cpu, room, batch.FieldRoom());
    if (size < kMaxBodySize && (interpreter.was_plain() || IsSurelyClean({room.data(), size})))
        [[likely]] {
      batch.Keep(size);
      event.fields = batch.KeepFields(program_.field_count);
      return;
    }
  }
  const size_t size = interpreter.Run(program_, record, event.cpu, room);
  event.body = batch.Keep(interpreter.was_plain() ? scan::TrimRight({room.data(), size}).size()
                                                  : CleanText(room.first(size)));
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
