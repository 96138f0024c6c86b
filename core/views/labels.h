#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "model/model.h"

namespace tracemill {

enum class LabelId : uint32_t { kNone };

// A function as the views know it: by name and binary, so that overloads are one.
struct Label {
  StringId name{};
  BinaryId binary{};
  // Of the overload that was seen first.
  StringId file{};
  uint32_t line = 0;

  auto Key() const { return std::tie(name, binary); }
};

// One of the functions that a frame stands for.
struct Call {
  LabelId label{};
  bool is_inlined = false;
};

// Gives frames and functions their labels, each on first sight.
class Labels {
 public:
  explicit Labels(Model& model) : model_(model) {}

  LabelId Of(FunctionId function);

  // Outermost first, and never empty. Valid until the next call.
  std::span<const Call> CallsOf(FrameId frame) {
    if (Raw(frame) >= runs_.size() || runs_[Raw(frame)].count == 0) [[unlikely]]
      AddCalls(frame);
    return std::span(calls_).subspan(runs_[Raw(frame)].first, runs_[Raw(frame)].count);
  }

  // Among the labels given so far; kNone if it is not.
  LabelId Find(std::string_view name, std::string_view binary) const;

  const Label& operator[](LabelId label) const { return labels_[label]; }
  uint32_t size() const { return labels_.size(); }

  std::string_view name(LabelId label) const { return model_.strings[labels_[label].name]; }
  std::string_view file(LabelId label) const { return model_.strings[labels_[label].file]; }
  std::string_view binary(LabelId label) const;  // Its path.

  // What the function shares a colour with: its Java package, its binary, or else its first word.
  std::string_view module(LabelId label) const;

  // Whether `a` is listed before `b`, where nothing else decides.
  bool IsBefore(LabelId a, LabelId b) const;

 private:
  struct Run {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  void AddCalls(FrameId frame);
  LabelId Intern(const Line& line, BinaryId mapped_binary);

  Model& model_;
  InternTable<LabelId, Label> labels_;
  std::vector<Run> runs_;  // By frame, into calls_.
  std::vector<Call> calls_;
};

}  // namespace tracemill
