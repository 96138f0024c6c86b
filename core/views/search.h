#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "views/labels.h"

namespace tracemill {

// The functions whose name holds a text, in either case. An empty text matches none.
class Search {
 public:
  explicit Search(Labels& labels) : labels_(labels) {}

  void SetText(std::string_view text);
  bool empty() const { return text_.empty(); }

  bool Matches(LabelId label);

  // By the frame's innermost function.
  bool Matches(FrameId frame) {
    if (Raw(frame) >= by_frame_.size()) by_frame_.resize(Raw(frame) + 1);
    Verdict& verdict = by_frame_[Raw(frame)];
    if (verdict == Verdict::kUnknown) verdict = Judge(labels_.CallsOf(frame).back().label);
    return verdict == Verdict::kMatch;
  }

 private:
  enum class Verdict : uint8_t { kUnknown, kMatch, kMiss };

  Verdict Judge(LabelId label);

  Labels& labels_;
  std::string text_;
  std::vector<Verdict> by_label_;
  std::vector<Verdict> by_frame_;
};

}  // namespace tracemill
