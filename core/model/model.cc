#include "model/model.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill {

BinaryReport& Model::ReportOf(BinaryId binary) {
  if (Raw(binary) >= reports_.size()) reports_.resize(binaries.size());
  return reports_[Raw(binary)];
}

FrameId Model::FrameOf(FunctionId function, uint32_t line) {
  return frames.Intern({.lines = {{function, line}}});
}

FrameId Model::FrameNamed(std::string_view name) {
  return FrameOf(functions.Intern({.name = strings.Intern(name)}));
}

FunctionId Model::FunctionOf(FrameId frame) {
  if (const auto& lines = frames[frame].lines; !lines.empty()) return lines.back().function;
  const BinaryId binary = mappings[frames[frame].mapping].binary;
  const std::string_view file = BaseName(strings[binaries[binary].path]);
  const StringId name =
      file.starts_with('[')
          ? strings.Intern(file)
          : strings.Intern(absl::StrCat("[", file.empty() ? "unknown" : file, "]"));
  return functions.Intern({.name = name, .binary = binary});
}

}  // namespace tracemill
