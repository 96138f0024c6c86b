#include "views/labels.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"

namespace tracemill {
namespace {

// "android.view" of "android.view.View.draw"; empty for a name that is not of that kind.
std::string_view PackageOf(std::string_view name) {
  name = name.substr(0, name.find('('));
  if (name.find_first_of(":[ /") != std::string_view::npos) return {};
  const size_t method = name.rfind('.');
  if (method == std::string_view::npos || method == 0) return {};
  const size_t type = name.rfind('.', method - 1);
  // The compiler's clones, such as "parse.constprop.0", have no class.
  if (type == std::string_view::npos || !absl::ascii_isupper(name[type + 1])) return {};

  // "com.example" says nothing of a library, so such packages keep one more part.
  const int parts = name.starts_with("com.") || name.starts_with("org.") ? 3 : 2;
  size_t end = 0;
  for (int part = 0; part < parts && end < type; ++part) end = name.find('.', end + 1);
  return name.substr(0, end);
}

std::string_view FirstWordOf(std::string_view name) {
  absl::ConsumePrefix(&name, "H:");  // Every mark of hitrace starts so.
  const auto is_letter = [](char c) { return absl::ascii_isalpha(c); };
  const auto begin = std::ranges::find_if(name, is_letter);
  return {begin, std::find_if_not(begin, name.end(), is_letter)};
}

}  // namespace

LabelId Labels::Of(FunctionId function) { return Intern({.function = function}, BinaryId::kNone); }

void Labels::AddCalls(FrameId frame) {
  if (Raw(frame) >= runs_.size()) runs_.resize(model_.frames.size());
  Run& run = runs_[Raw(frame)];
  run.first = static_cast<uint32_t>(calls_.size());
  const auto& lines = model_.frames[frame].lines;
  const BinaryId binary = model_.mappings[model_.frames[frame].mapping].binary;
  if (lines.empty()) calls_.push_back({.label = Of(model_.FunctionOf(frame))});
  for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
    calls_.push_back({.label = Intern(*line, binary), .is_inlined = line != lines.rbegin()});
  }
  run.count = static_cast<uint32_t>(calls_.size()) - run.first;
}

LabelId Labels::Find(std::string_view name, std::string_view binary) const {
  for (uint32_t index = 1; index < size(); ++index) {
    const LabelId label{index};
    if (this->name(label) == name && this->binary(label) == binary) return label;
  }
  return LabelId::kNone;
}

std::string_view Labels::binary(LabelId label) const {
  return model_.strings[model_.binaries[labels_[label].binary].path];
}

std::string_view Labels::module(LabelId label) const {
  if (const std::string_view package = PackageOf(name(label)); !package.empty()) return package;
  return binary(label).empty() ? FirstWordOf(name(label)) : binary(label);
}

bool Labels::IsBefore(LabelId a, LabelId b) const {
  return std::tuple(name(a), binary(a), a) < std::tuple(name(b), binary(b), b);
}

LabelId Labels::Intern(const Line& line, BinaryId mapped_binary) {
  const Function& function = model_.functions[line.function];
  return labels_.Intern({
      .name =
          function.name == StringId::kEmpty ? model_.strings.Intern("[unknown]") : function.name,
      .binary = function.binary == BinaryId::kNone ? mapped_binary : function.binary,
      .file = function.file,
      .line = function.start_line == 0 ? line.number : function.start_line,
  });
}

}  // namespace tracemill
