#include "writers/systrace/line_prefixes.h"

#include <charconv>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/scan.h"
#include "base/text.h"
#include "model/events/event_stream.h"

namespace tracemill {
namespace {

constexpr size_t kMaxThreadName = 128;
constexpr uint32_t kThousand = 1000;
constexpr uint32_t kMillion = 1'000'000;
constexpr uint32_t kBillion = 1'000'000'000;

char* PrintThreeDigits(char* at, uint32_t value) {
  at[0] = static_cast<char>('0' + (value / 100));
  at[1] = static_cast<char>('0' + (value / 10 % 10));
  at[2] = static_cast<char>('0' + (value % 10));
  return at + 3;
}

char* PrintSixDigits(char* at, uint32_t value) {
  return PrintThreeDigits(PrintThreeDigits(at, value / kThousand), value % kThousand);
}

}  // namespace

std::string LinePrefixes::MakeLabel(ThreadId id) {
  std::string name = Printable(CutUtf8(tracks_.ShownName(id), kMaxThreadName));
  if (scan::TrimLeft(name).empty()) name = kUnknownThreadName;
  // A name such as "a-1 [0] 1.0: x:" would be taken for the start of another event.
  if (name.contains('[')) absl::StrReplaceAll({{": ", "_ "}}, &name);
  const auto pid = static_cast<uint32_t>(model_.threads[id].pid);
  // The leading blank keeps a long name from starting a comment.
  return absl::StrFormat(" %15s-%-5u (%5s) [", name, static_cast<uint32_t>(tracks_.ShownTid(id)),
                         pid == 0 ? "-----" : std::to_string(pid));
}

char* LinePrefixes::PrintThread(char* at, ThreadId thread, uint32_t cpu,
                                const std::array<char, 4>& flags) {
  if (Raw(thread) >= labels_.size()) labels_.resize(model_.threads.size());
  std::string& label = labels_[Raw(thread)];
  if (label.empty()) label = MakeLabel(thread);
  at = scan::Copy(at, label);
  at = cpu < kThousand ? PrintThreeDigits(at, cpu) : std::to_chars(at, at + 10, cpu).ptr;
  return scan::Copy(scan::Copy(at, "] "), {flags.data(), flags.size()});
}

char* LinePrefixes::PrintSeconds(char* at, uint64_t seconds) {
  if (seconds != seconds_) [[unlikely]] {
    seconds_ = seconds;
    seconds_text_ = absl::StrFormat(" %5u.", seconds);
  }
  return scan::Copy(at, seconds_text_);
}

char* LinePrefixes::PrintRoundedTime(char* at, Nanoseconds time) {
  const uint64_t microseconds = (Raw(time) + (kThousand / 2)) / kThousand;
  at = PrintSeconds(at, microseconds / kMillion);
  return scan::Copy(PrintSixDigits(at, static_cast<uint32_t>(microseconds % kMillion)), ": ");
}

char* LinePrefixes::PrintExactTime(char* at, Nanoseconds time) {
  const auto fraction = static_cast<uint32_t>(Raw(time) % kBillion);
  at = PrintSixDigits(PrintSeconds(at, Raw(time) / kBillion), fraction / kThousand);
  if (fraction % kThousand != 0) at = PrintThreeDigits(at, fraction % kThousand);
  return scan::Copy(at, ": ");
}

}  // namespace tracemill
