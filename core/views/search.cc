#include "views/search.h"

#include "absl/strings/match.h"

namespace tracemill {

void Search::SetText(std::string_view text) {
  if (text == text_) return;
  text_ = text;
  by_label_.clear();
  by_frame_.clear();
}

bool Search::Matches(LabelId label) { return Judge(label) == Verdict::kMatch; }

Search::Verdict Search::Judge(LabelId label) {
  if (Raw(label) >= by_label_.size()) by_label_.resize(labels_.size());
  Verdict& verdict = by_label_[Raw(label)];
  if (verdict == Verdict::kUnknown) {
    const bool matches = !empty() && absl::StrContainsIgnoreCase(labels_.name(label), text_);
    verdict = matches ? Verdict::kMatch : Verdict::kMiss;
  }
  return verdict;
}

}  // namespace tracemill
