#include "symbols/text_symbols.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/numbers.h"
#include "base/scan.h"
#include "symbols/store/file_names.h"

namespace tracemill {
namespace {

// Keeps the last symbol of the kernel or of a module from naming all that lies beyond it.
constexpr uint64_t kMaxKernelFunctionSize = uint64_t{4} << 20;
constexpr uint64_t kLowestKernelAddress = 0x4000'0000;
// Room for a prompt and a few messages above the first line.
constexpr size_t kMaxLeadingLines = 16;

struct KallsymsLine {
  uint64_t address;
  char type;
  std::string_view name;
  std::string_view module;  // In brackets, or empty.
};

std::optional<KallsymsLine> ParseKallsymsLine(std::string_view line) {
  const std::string_view digits = scan::TakeWord(line);
  const std::string_view type = scan::TakeWord(line);
  const std::string_view name = scan::TakeWord(line);
  uint64_t address = 0;
  if (digits.size() < 8 || type.size() != 1 || absl::ascii_isdigit(type[0]) || name.empty() ||
      (!line.empty() && !line.starts_with('[')) || !absl::SimpleHexAtoi(digits, &address)) {
    return std::nullopt;
  }
  return KallsymsLine{address, type[0], name, line};
}

bool IsCode(const KallsymsLine& line) {
  return std::string_view("TtWw").contains(line.type) && !line.name.starts_with('$');
}

std::optional<Symbol> ParsePerfMapLine(std::string_view line) {
  Symbol symbol;
  if (!absl::SimpleHexAtoi(scan::TakeWord(line), &symbol.start) ||
      !absl::SimpleHexAtoi(scan::TakeWord(line), &symbol.size) || line.empty()) {
    return std::nullopt;
  }
  // Where lines end in CR alone, the first name would take in all the others.
  if (line.contains('\r')) return std::nullopt;
  symbol.name = line;
  return symbol;
}

// Whether the text, after a few lines of anything, is mostly lines that `parse` takes.
template <typename Parse>
bool ConsistsOf(std::string_view text, Parse parse) {
  size_t taken = 0;
  size_t leading = 0;
  size_t others = 0;
  while (!text.empty() && leading <= kMaxLeadingLines) {
    const std::string_view line = scan::TakeLine(text);
    if (line.empty()) continue;
    ++(parse(line) ? taken : taken == 0 ? leading : others);
  }
  return taken > 0 && taken >= others;
}

}  // namespace

bool IsKallsyms(std::string_view head) {
  if (!ConsistsOf(head, ParseKallsymsLine)) return false;
  // What nm prints for a program has the same form, at lower addresses.
  bool are_all_hidden = true;
  while (!head.empty()) {
    const auto line = ParseKallsymsLine(scan::TakeLine(head));
    if (!line) continue;
    if (line->address >= kLowestKernelAddress) return true;
    are_all_hidden = are_all_hidden && line->address == 0;
  }
  return are_all_hidden;
}

SymbolTable ParseKallsyms(std::string_view text) {
  std::vector<KallsymsLine> lines;
  std::map<std::string_view, uint64_t> landmarks;
  while (!text.empty()) {
    const auto line = ParseKallsymsLine(scan::TakeLine(text));
    if (!line || line->address == 0) continue;
    if (line->module.empty() && (line->name == "_etext" || line->name == "_edata")) {
      landmarks[line->name] = line->address;
    } else if (IsCode(*line)) {
      lines.push_back(*line);
      if (line->module.empty()) continue;
      uint64_t& first = landmarks.try_emplace(line->module, line->address).first->second;
      first = std::min(first, line->address);
    }
  }
  // A function is shown rather than a mark at its address, such as _stext or __sched_text_start.
  std::ranges::stable_partition(lines,
                                [](const auto& line) { return !line.name.starts_with('_'); });
  SymbolTable table;
  for (const auto& [address, type, name, module] : lines) {
    table.Add(address, 0, name, address + std::min(kMaxKernelFunctionSize, UINT64_MAX - address));
  }
  for (const auto& [name, address] : landmarks) table.Add(address, 0, NameKey(name), address);
  table.Seal();
  return table;
}

bool IsPerfMap(std::string_view head) { return ConsistsOf(head, ParsePerfMapLine); }

SymbolTable ParsePerfMap(std::string_view text) {
  std::vector<Symbol> symbols;
  while (!text.empty()) {
    const auto symbol = ParsePerfMapLine(scan::TakeLine(text));
    if (symbol && symbol->size != 0) symbols.push_back(*symbol);
  }
  // A JIT compiler reuses its memory, so later lines come first.
  SymbolTable table;
  for (auto symbol = symbols.rbegin(); symbol != symbols.rend(); ++symbol) {
    table.Add(symbol->start, symbol->size, symbol->name);
  }
  table.Seal();
  return table;
}

}  // namespace tracemill
