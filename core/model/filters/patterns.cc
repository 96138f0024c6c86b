#include "model/filters/patterns.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "re2/re2.h"

namespace tracemill {

Result<Patterns> Patterns::Compile(std::string_view option, std::span<const std::string> texts) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_dot_nl(true);

  Patterns compiled;
  for (const std::string& text : texts) {
    auto pattern = std::make_shared<const RE2>(text, options);
    if (!pattern->ok()) {
      return WrongUsage(
          absl::StrCat(option, ": '", text, "' is no regular expression: ", pattern->error()),
          "Put a backslash before a character such as ( or + to match it as it is. The syntax is "
          "RE2's, which has no look-around and no back-references.");
    }
    compiled.patterns_.push_back(std::move(pattern));
  }
  return compiled;
}

bool Patterns::IsFoundIn(std::string_view text) const {
  return std::ranges::any_of(
      patterns_, [&](const auto& pattern) { return RE2::PartialMatch(text, *pattern); });
}

std::optional<std::string_view> Patterns::WholeMatch(std::string_view text) const {
  for (const auto& pattern : patterns_) {
    if (RE2::FullMatch(text, *pattern)) return pattern->pattern();
  }
  return std::nullopt;
}

}  // namespace tracemill
