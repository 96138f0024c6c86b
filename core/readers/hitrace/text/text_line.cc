#include "readers/hitrace/text/text_line.h"

#include <array>

#include "base/scan.h"
#include "readers/hitrace/event_output.h"

namespace tracemill::hitrace {
namespace {

constexpr size_t kMaxLabelSize = 256;
constexpr uint64_t kMaxSeconds = 9'000'000'000;  // Nanoseconds must fit 63 bits.

std::optional<int32_t> ToId(std::string_view text) {
  const std::optional<uint64_t> id = scan::TakeDigits(text);
  if (!id || !text.empty() || *id > UINT32_MAX) return std::nullopt;
  return static_cast<int32_t>(*id);
}

// Returns whether they are as viewers expect them.
bool TakeFlags(std::string_view& text, std::array<char, 4>& flags) {
  flags = {'.', '.', '.', '.'};
  const size_t size = scan::Find(text, ' ');
  if (size == 0 || text[size - 1] == ':') return true;  // There are none: that is the time.
  const bool is_standard = size == 4 || size == 5;
  if (is_standard) std::memcpy(flags.data(), text.data(), flags.size());
  text = scan::TrimLeft(text.substr(size));
  return is_standard;
}

bool TakeTime(std::string_view& text, Nanoseconds& time) {
  static constexpr std::array<uint32_t, 10> kUnits = {
      1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1000, 100, 10, 1};
  const uint64_t seconds = scan::TakeDigits(text).value_or(0);
  if (seconds > kMaxSeconds || !scan::Skip(text, ".")) return false;
  const size_t size_before = text.size();
  const std::optional<uint64_t> fraction = scan::TakeDigits(text);
  const size_t decimals = size_before - text.size();
  if (!fraction || decimals >= kUnits.size()) return false;
  time = Nanoseconds{(seconds * kUnits[0]) + (*fraction * kUnits[decimals])};
  return scan::Skip(text, ": ");
}

// Converters and trace-cmd put the caller before a mark, as an address or by name.
std::string_view WithoutCaller(std::string_view body) {
  if (scan::Skip(body, "tracing_mark_write: ") || !scan::StartsWith(body, "0x")) return body;
  std::string_view rest =
      body.substr(std::min(body.find_first_not_of("0123456789abcdef", 2), body.size()));
  return scan::Skip(rest, ": ") ? rest : body;
}

bool ParseNameAndBody(std::string_view text, TraceEvent& event) {
  const size_t size =
      scan::FindFirst(text, [](auto bytes) { return (bytes == ':') | (bytes == ' '); });
  if (size == 0 || size == text.size() || text[size] != ':') return false;
  event.name = text.substr(0, size);
  event.body = scan::TrimLeft(text.substr(size + 1));
  event.is_mark = IsMarkName(event.name);
  if (event.is_mark && event.name.size() != kMarkEvent.size()) {
    event.name = kMarkEvent;
    event.body = WithoutCaller(event.body);
  }
  return true;
}

}  // namespace

const LineParser::Label* LineParser::FindLabel(std::string_view text) {
  if (const auto known = labels_.find(text); known != labels_.end()) return &known->second;
  std::string_view rest = scan::TrimRight(text);
  Thread thread;
  if (const size_t open = rest.rfind('('); rest.ends_with(')') && open != std::string_view::npos) {
    const std::string_view tgid = scan::TrimLeft(rest.substr(open + 1, rest.size() - open - 2));
    if (!ToId(tgid) && tgid.find_first_not_of('-') != std::string_view::npos) return nullptr;
    thread.pid = ToId(tgid).value_or(0);
    rest = scan::TrimRight(rest.substr(0, open));
  }
  const size_t dash = rest.rfind('-');
  if (dash == std::string_view::npos) return nullptr;
  const std::optional<int32_t> tid = ToId(rest.substr(dash + 1));
  if (!tid) return nullptr;
  thread.tid = *tid;
  const std::string_view name = scan::TrimLeft(rest.substr(0, dash));
  if (name != kUnknownThreadName) thread.name = model_.strings.Intern(name);
  const Label label{.thread = model_.threads.Intern(thread),
                    .is_standard = text.substr(rest.size()).starts_with(' ')};
  return &labels_.try_emplace(text, label).first->second;
}

bool LineParser::Parse(std::string_view line, TraceEvent& event) {
  // A thread's name can hold brackets too, so try each.
  const std::string_view head = line.substr(0, kMaxLabelSize);
  for (size_t bracket = scan::Find(head, '['); bracket < head.size();
       bracket += 1 + scan::Find(head.substr(bracket + 1), '[')) {
    std::string_view rest = line.substr(bracket + 1);
    const std::optional<uint64_t> cpu = scan::TakeDigits(rest);
    if (!cpu || *cpu > UINT16_MAX || !scan::Skip(rest, "]")) continue;
    rest = scan::TrimLeft(rest);
    const bool is_standard = TakeFlags(rest, event.flags) && !rest.starts_with('.');
    if (!TakeTime(rest, event.time)) continue;
    rest = scan::TrimLeft(rest);
    if (!ParseNameAndBody(rest, event)) continue;
    const Label* const label = FindLabel(line.substr(0, bracket));
    if (label == nullptr) continue;
    event.thread = label->thread;
    event.cpu = static_cast<uint32_t>(*cpu);
    event.prefix =
        line.substr(0, is_standard && label->is_standard ? line.size() - rest.size() : 0);
    return true;
  }
  return false;
}

}  // namespace tracemill::hitrace
