#include "readers/hitrace/raw/raw_tables.h"

#include <charconv>

#include "absl/strings/ascii.h"
#include "base/scan.h"
#include "base/text.h"
#include "model/events/event_stream.h"
#include "readers/hitrace/print/c_tokens.h"
#include "symbols/text_symbols.h"

namespace tracemill::hitrace {
namespace {

// Lines of a tid, a blank and a value. Entries for tid 0 are not the idle task's.
template <typename Visit>
void ForEachThread(std::string_view text, Visit visit) {
  while (!text.empty()) {
    std::string_view line = scan::TakeUntil(text, '\n');
    const uint64_t tid = scan::TakeDigits(line).value_or(0);
    line = absl::StripAsciiWhitespace(line);
    if (tid > 0 && tid <= INT32_MAX && !line.empty()) visit(static_cast<int32_t>(tid), line);
  }
}

// 0xffffffc011d9d711 : "Rescheduling interrupts"
void ReadKernelStrings(std::string_view text, KernelTables& kernel) {
  while (!text.empty()) {
    std::string_view line = scan::TakeUntil(text, '\n');
    if (!scan::Skip(line, "0x")) continue;
    uint64_t address = 0;
    const char* const end = line.data() + line.size();
    line = {std::from_chars(line.data(), end, address, 16).ptr, end};
    if (scan::Skip(line, " : \""))
      kernel.strings[address] = Unescape(line.substr(0, line.rfind('"')));
  }
}

uint8_t LongSize(const RawIndex& index, const std::vector<EventFormat>& formats,
                 bool recorder_is_32_bit) {
  const auto fits = [](const Field& field) {
    return field.shape == Field::Shape::kScalar && (field.size == 4 || field.size == 8);
  };
  for (const Field& field : ParseFields(index.table(Table::kPageHeader))) {
    if (field.name == "commit" && fits(field)) return field.type.size;
  }
  for (const EventFormat& format : formats) {
    for (const Field& field : format.fields) {
      if ((field.type_name == "long" || field.type_name == "unsigned long") && fits(field))
        return field.type.size;
    }
  }
  return recorder_is_32_bit ? 4 : 8;
}

}  // namespace

RawTables ReadTables(const RawIndex& index, bool recorder_is_32_bit) {
  RawTables tables{.formats = ParseEventFormats(index.table(Table::kEventFormats))};
  tables.long_size = LongSize(index, tables.formats, recorder_is_32_bit);
  ForEachThread(index.table(Table::kThreadNames), [&tables](int32_t tid, std::string_view name) {
    if (name != kUnknownThreadName) tables.kernel.thread_names[tid] = Printable(name);
  });
  ForEachThread(index.table(Table::kTgids), [&tables](int32_t tid, std::string_view tgid) {
    tables.tgids[tid] = static_cast<int32_t>(scan::TakeDigits(tgid).value_or(0));
  });
  ReadKernelStrings(index.table(Table::kKernelStrings), tables.kernel);
  tables.kernel.symbols = ParseKallsyms(index.table(Table::kKallsyms));
  return tables;
}

void DescribeDevice(const RawIndex& index, Summary& summary) {
  constexpr uint64_t kMillisecond = 1'000'000;
  std::optional<uint64_t> unix_ms;
  std::optional<uint64_t> boot_ms;
  for (std::string_view text = index.table(Table::kBaseInfo); !text.empty();) {
    std::string_view line = scan::TakeUntil(text, '\n');
    if (scan::Skip(line, "UNIX_TIME_MS: ")) unix_ms = scan::TakeDigits(line);
    if (scan::Skip(line, "BOOT_TIME_MS: ")) boot_ms = scan::TakeDigits(line);
    if (scan::Skip(line, "KERNEL_VERSION: ")) summary.device = Printable(line);
  }
  if (unix_ms && boot_ms)
    summary.unix_time = summary.first_time + ((*unix_ms - *boot_ms) * kMillisecond);
}

}  // namespace tracemill::hitrace
