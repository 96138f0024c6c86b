#include "model/filters/filter_file.h"

#include <optional>
#include <span>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tracemill {
namespace {

using Words = std::span<const std::string_view>;
using RangesById = std::map<uint64_t, std::vector<RangeSet::Range>>;

constexpr std::string_view kSyntax =
    "A filter file has the lines CLOCK name, GLOBAL_BEGIN ns, GLOBAL_END ns, PROCESS_BEGIN pid ns, "
    "PROCESS_END pid ns, THREAD_BEGIN tid ns and THREAD_END tid ns.";

bool IsKeyword(std::string_view word) {
  return word == "CLOCK" || word.starts_with("GLOBAL_") || word.starts_with("PROCESS_") ||
         word.starts_with("THREAD_");
}

std::map<uint64_t, RangeSet> ToSets(const RangesById& ranges) {
  std::map<uint64_t, RangeSet> sets;
  for (const auto& [id, list] : ranges) sets.emplace(id, RangeSet(list));
  return sets;
}

class Parser {
 public:
  // What is wrong with the line, if anything.
  std::optional<std::string_view> Read(std::string_view keyword, Words values) {
    if (keyword == "CLOCK" && values.size() == 1) {
      file_.clock = values[0];
      return std::nullopt;
    }
    const bool begins = absl::ConsumeSuffix(&keyword, "_BEGIN");
    RangesById* const scope =
        ScopeNamed(keyword.substr(0, begins ? keyword.size() : keyword.rfind("_END")));
    uint64_t id = 0;
    uint64_t time = 0;
    if (scope == nullptr || !(begins || keyword.ends_with("_END"))) return "is not understood";
    if (values.size() != (scope == &global_ ? 1 : 2) || !absl::SimpleAtoi(values.back(), &time) ||
        (scope != &global_ && !absl::SimpleAtoi(values.front(), &id))) {
      return "does not have the right numbers";
    }

    const auto listed = scope->find(id);
    const bool is_open = listed != scope->end() && listed->second.back().end == RangeSet::kNoEnd;
    if (begins && !is_open) (*scope)[id].push_back({.begin = time});
    if (!begins && is_open) {
      if (time <= listed->second.back().begin) return "ends a range that has not begun by then";
      listed->second.back().end = time;
    }
    return std::nullopt;
  }

  FilterFile Finish() {
    if (!global_.empty()) file_.global = RangeSet(global_[0]);
    file_.by_pid = ToSets(processes_);
    file_.by_tid = ToSets(threads_);
    return file_;
  }

 private:
  RangesById* ScopeNamed(std::string_view name) {
    if (name == "GLOBAL") return &global_;
    if (name == "PROCESS") return &processes_;
    return name == "THREAD" ? &threads_ : nullptr;
  }

  FilterFile file_;
  RangesById global_;  // Under id 0.
  RangesById processes_;
  RangesById threads_;
};

}  // namespace

Result<FilterFile> ParseFilterFile(std::string_view text) {
  Parser parser;
  bool has_begun = false;
  size_t number = 0;
  for (const std::string_view line :
       absl::StrSplit(absl::StripPrefix(text, "\xEF\xBB\xBF"), '\n')) {
    ++number;
    const std::vector<std::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (words.empty() || words[0].starts_with('#')) continue;
    // What stands above the first rule is a console's own text.
    has_begun = has_begun || IsKeyword(words[0]);
    if (!has_begun) continue;
    if (const auto fault = parser.Read(words[0], Words(words).subspan(1))) {
      return WrongUsage(absl::StrCat("--filter-file: line ", number, " ", *fault),
                        std::string(kSyntax));
    }
  }
  if (!has_begun) return WrongUsage("--filter-file: the file holds no rule", std::string(kSyntax));
  return parser.Finish();
}

}  // namespace tracemill
