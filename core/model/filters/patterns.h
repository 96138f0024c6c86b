#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace tracemill {

// A user's regular expressions. They run on RE2, in time linear in the text.
class Patterns {
 public:
  // A usage error names `option`, which is spelt as a flag: "--remove-method".
  static Result<Patterns> Compile(std::string_view option, std::span<const std::string> texts);

  bool empty() const { return patterns_.empty(); }

  // Whether some part of `text` matches one of them.
  bool IsFoundIn(std::string_view text) const;

  // The first pattern that matches all of `text`.
  std::optional<std::string_view> WholeMatch(std::string_view text) const;

 private:
  std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

}  // namespace tracemill
