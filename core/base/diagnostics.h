// Trouble that a job survives, counted for the user.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace tracemill {

enum class Severity : uint8_t {
  kNote,     // How to read the result.
  kWarning,  // The result lacks something.
};

// A kind of trouble. Declare it as a constant beside the code that meets it.
struct Problem {
  std::string_view id;  // For programs, such as "perf.lost-samples".
  Severity severity;
  std::string_view text;  // A clause that a count can follow: "samples were lost while recording".
  std::string_view remedy;  // Whole sentences; empty if there is nothing to do.
};

struct Occurrence {
  uint64_t count = 1;  // 0 for trouble that is not counted.
  std::optional<FileOffset> at;
  std::string_view detail;  // What it concerns, such as a binary. Each has a count of its own.
};

struct Diagnostic {
  std::string id;
  Severity severity;
  std::string text;
  std::string remedy;
  std::string file;
  std::string detail;
  uint64_t count;
  std::optional<FileOffset> first_offset;

  // All but the remedy, as one line.
  std::string Describe() const;
};

class Diagnostics {
 public:
  // Past this many entries, a problem's further files and details share one.
  static constexpr size_t kMaxEntriesPerProblem = 20;

  // The input that later occurrences concern; empty for none.
  void SetFile(std::string name) { file_ = std::move(name); }

  // Searches a short list: a hot loop counts by itself and adds once.
  void Add(const Problem& problem, const Occurrence& occurrence = {});

  const std::vector<Diagnostic>& entries() const { return entries_; }
  bool Has(std::string_view id) const;
  uint64_t Count(std::string_view id) const;

 private:
  std::string file_;
  std::vector<Diagnostic> entries_;
};

}  // namespace tracemill
