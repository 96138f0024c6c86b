#include "base/diagnostics.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill {

std::string Diagnostic::Describe() const {
  std::string line = file.empty() ? text : absl::StrCat(file, ": ", text);
  if (!detail.empty()) absl::StrAppend(&line, ": ", detail);
  if (count > 0 && first_offset) {
    absl::StrAppend(&line, " (", count, count > 1 ? ", the first" : ",", " at 0x",
                    absl::Hex(Raw(*first_offset)), ")");
  } else if (count > 0) {
    absl::StrAppend(&line, " (", count, ")");
  } else if (first_offset) {
    absl::StrAppend(&line, " (at 0x", absl::Hex(Raw(*first_offset)), ")");
  }
  return Printable(line);
}

void Diagnostics::Add(const Problem& problem, const Occurrence& occurrence) {
  size_t siblings = 0;
  for (Diagnostic& entry : entries_) {
    if (entry.id != problem.id) continue;
    const bool is_overflow = ++siblings > kMaxEntriesPerProblem;
    if (is_overflow || (entry.file == file_ && entry.detail == occurrence.detail)) {
      entry.count += occurrence.count;
      return;
    }
  }
  const bool overflows = siblings == kMaxEntriesPerProblem;
  entries_.push_back({.id = std::string(problem.id),
                      .severity = problem.severity,
                      .text = std::string(problem.text),
                      .remedy = std::string(problem.remedy),
                      .file = overflows ? "" : file_,
                      .detail = std::string(overflows ? "others" : occurrence.detail),
                      .count = occurrence.count,
                      .first_offset = overflows ? std::nullopt : occurrence.at});
}

bool Diagnostics::Has(std::string_view id) const {
  return std::ranges::find(entries_, id, &Diagnostic::id) != entries_.end();
}

uint64_t Diagnostics::Count(std::string_view id) const {
  uint64_t total = 0;
  for (const Diagnostic& entry : entries_) total += entry.id == id ? entry.count : 0;
  return total;
}

}  // namespace tracemill
