#include "readers/perf/event_names.h"

#include <array>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

constexpr uint32_t kHardware = 0;
constexpr uint32_t kSoftware = 1;
constexpr uint32_t kTracepoint = 2;

constexpr auto kHardwareNames = std::to_array<std::string_view>(
    {"cpu-cycles", "instructions", "cache-references", "cache-misses", "branch-instructions",
     "branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend",
     "ref-cycles"});
constexpr auto kSoftwareNames = std::to_array<std::string_view>(
    {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
     "major-faults", "alignment-faults", "emulation-faults", "dummy"});

std::string_view TakeFile(ByteReader& in) { return in.TakeText(in.Read<uint64_t>()); }

// The rest of the line that has `label`.
std::string_view ValueOf(std::string_view format, std::string_view label) {
  const size_t at = format.find(label);
  if (at == std::string_view::npos) return {};
  format.remove_prefix(at + label.size());
  return format.substr(0, format.find('\n'));
}

void ReadFormats(ByteReader& in, std::string_view system, TracepointNames& names) {
  for (auto count = in.Read<uint32_t>(); count > 0 && in.ok(); --count) {
    const std::string_view format = TakeFile(in);
    if (uint64_t id = 0; absl::SimpleAtoi(ValueOf(format, "\nID: "), &id)) {
      names[id] = absl::StrCat(system, ":", ValueOf(format, "name: "));
    }
  }
}

}  // namespace

void ReadTracepointNames(Bytes tracing_data, TracepointNames& names) {
  constexpr size_t kMaxSystemName = 256;
  ByteReader in(tracing_data);
  if (!in.TakeText(10).ends_with("tracing")) return;
  in.ReadCString();  // The version.
  in.Skip(6);        // Byte order, size of long, page size.
  for (int header = 0; header < 2; ++header) {
    in.ReadCString();
    TakeFile(in);
  }
  ReadFormats(in, "ftrace", names);
  for (auto systems = in.Read<uint32_t>(); systems > 0 && in.ok(); --systems) {
    ReadFormats(in, in.ReadCString().substr(0, kMaxSystemName), names);
  }
}

std::string_view NameInEventTypeInfo(const Attr& attr, std::string_view lines) {
  const std::string ending = absl::StrCat(",", attr.type, ",", attr.config);
  for (const std::string_view line : absl::StrSplit(lines, '\n')) {
    if (line.ends_with(ending)) return line.substr(0, line.size() - ending.size());
  }
  return {};
}

std::string StandardEventName(const Attr& attr, const TracepointNames& tracepoints) {
  // On hybrid CPUs the high half is the PMU.
  if (const auto config = static_cast<uint32_t>(attr.config);
      attr.type == kHardware && config < kHardwareNames.size()) {
    return std::string(kHardwareNames[config]);
  }
  if (attr.type == kSoftware && attr.config < kSoftwareNames.size()) {
    return std::string(kSoftwareNames[static_cast<size_t>(attr.config)]);
  }
  if (const auto found = tracepoints.find(attr.config);
      attr.type == kTracepoint && found != tracepoints.end()) {
    return found->second;
  }
  return absl::StrCat("event-", attr.type, "-0x", absl::Hex(attr.config));
}

std::string_view ModeSuffix(const Attr& attr) {
  if (attr.Has(AttrFlag::kExcludeKernel) == attr.Has(AttrFlag::kExcludeUser)) return "";
  return attr.Has(AttrFlag::kExcludeKernel) ? ":u" : ":k";
}

bool IsClock(const Attr& attr) { return attr.type == kSoftware && attr.config <= 1; }

}  // namespace tracemill::perf
