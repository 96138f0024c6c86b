#include "readers/art/declarations.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "base/scan.h"
#include "readers/art/limits.h"

namespace tracemill::art {
namespace {

// Without its newline. Nothing at the end of the input, where a part of a line is dropped.
Result<std::optional<std::string_view>> ReadLine(SourceCursor& in) {
  std::string_view window = AsText(in.Peek());
  if (!window.contains('\n')) window = AsText(in.Peek(kMaxLineSize.value + 1));
  const size_t buffered = window.size();
  const std::string_view line = scan::TakeUntil(window, '\n');
  TM_TRY(Within(kMaxLineSize, line.size()));
  if (line.size() == buffered) return std::nullopt;
  in.Skip(line.size() + 1);
  return line;
}

std::pair<std::string_view, std::string_view> SplitAtFirst(char separator, std::string_view text) {
  const std::string_view first = scan::TakeUntil(text, separator);
  return {first, text};
}

template <typename Number>
std::optional<Number> Parse(std::string_view text) {
  Number number{};
  return absl::SimpleAtoi(text, &number) ? std::optional(number) : std::nullopt;
}

}  // namespace

Result<bool> Declarations::ReadKeyText(SourceCursor& in) {
  enum class Section : uint8_t { kSettings, kThreads, kMethods };
  Section section = Section::kSettings;
  while (const std::optional<std::string_view> line = TM_TRY(ReadLine(in))) {
    if (line == "*end") {
      has_key_text_ = true;
      return true;
    }
    if (line == "*threads") {
      section = Section::kThreads;
    } else if (line == "*methods") {
      section = Section::kMethods;
    } else if (section == Section::kSettings) {
      AddSetting(*line);
    } else if (!line->empty()) {
      TM_TRY(section == Section::kThreads ? AddThreadLine(*line) : AddMethodLine(*line));
    }
  }
  return false;
}

void Declarations::AddSetting(std::string_view line) {
  const auto [key, value] = SplitAtFirst('=', line);
  if (key == "clock") settings_.clock = value;
  if (key == "vm") settings_.vm = value;
  if (key == "data-file-overflow") settings_.has_overflowed = value == "true";
  if (key == "elapsed-time-usec") settings_.elapsed_us = Parse<uint64_t>(value);
  if (key == "elapsed-time-nsec") settings_.elapsed_ns = Parse<uint64_t>(value);
  if (key == "num-method-calls") settings_.record_count = Parse<uint64_t>(value);
  if (key == "pid") settings_.pid = Parse<int32_t>(value);
}

Status Declarations::AddThreadLine(std::string_view line) {
  const auto [id, name] = SplitAtFirst('\t', line);
  if (const auto number = Parse<uint32_t>(id)) return AddThread(*number, name);
  ++unreadable_lines_;
  return Ok();
}

// The last name wins: threads are often renamed once they have started.
Status Declarations::AddThread(uint32_t id, std::string_view name) {
  std::string_view& known = threads_[id];
  if (known != name) known = TM_TRY(Keep(name));
  return Within(kMaxThreads, threads_.size());
}

Status Declarations::AddMethodLine(std::string_view line) {
  const auto [id, columns] = SplitAtFirst('\t', line);
  if (uint64_t number = 0; absl::SimpleHexAtoi(id, &number)) return AddMethod(number, columns);
  ++unreadable_lines_;
  return Ok();
}

Status Declarations::AddMethod(uint64_t id, std::string_view columns) {
  columns = absl::StripSuffix(columns, "\n");
  if (!columns.contains('\t')) {
    ++unreadable_lines_;
    return Ok();
  }
  const auto [entry, is_new] = methods_.try_emplace(id);
  if (is_new) {
    entry->second = TM_TRY(Keep(columns));
  } else if (entry->second != columns) {
    entry->second = {};
  }
  return Within(kMaxMethods, methods_.size());
}

std::string_view Declarations::MethodColumns(uint64_t id) const {
  const auto found = methods_.find(id);
  return found == methods_.end() ? "" : found->second;
}

Result<std::string_view> Declarations::Keep(std::string_view text) {
  text_size_ += text.size() + sizeof(std::string);
  TM_TRY(Within(kMaxTableSize, text_size_));
  return texts_.emplace_back(text);
}

}  // namespace tracemill::art
