#pragma once

#include <optional>

#include "model/string_table.h"
#include "readers/hitrace/print/event_format.h"
#include "readers/hitrace/print/program.h"

namespace tracemill::hitrace {

inline constexpr size_t kMaxPrintFormatSize = size_t{256} << 10;

// Nothing if the format needs more of the kernel than the record, or is past a limit.
// With `keys`, in which it interns them, each function adds field code where it can.
std::optional<Program> CompilePrintFormat(const EventFormat& format, uint8_t long_size,
                                          StringTable* keys);

// Prints "field=value" for each of the event's own fields.
Program CompileFieldList(EventFormat format, uint8_t long_size, StringTable* keys);

}  // namespace tracemill::hitrace
