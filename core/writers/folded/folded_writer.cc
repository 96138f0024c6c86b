#include "writers/folded/folded_writer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "model/adapters/function_stacks.h"
#include "model/adapters/measures.h"
#include "writers/paths/paths.h"

namespace tracemill {
namespace {

constexpr size_t kBytesPerStep = 16 << 20;

// Functions that read the same, such as overloads, must share a line.
FrameId FrameByText(Model& model, FunctionId function) {
  std::string text = Printable(model.strings[model.functions[function].name]);
  std::ranges::replace(text, ';', ':');
  absl::StripAsciiWhitespace(&text);
  return model.FrameNamed(text.empty() ? "[unnamed]" : text);
}

class FoldedWriter final : public Writer {
 public:
  explicit FoldedWriter(const WriterSetup& setup)
      : context_(setup.context), out_(setup.output), names_(context_.model, FrameByText) {}

  Streams streams() override { return {.profile = &profile_}; }

  Result<Work> Finish() override {
    if (paths_.empty()) TM_TRY(Fold());
    for (size_t written = 0; next_ < paths_.size(); written += line_.size()) {
      if (written > kBytesPerStep) return Work::kMore;
      Write(paths_[next_++]);
    }
    out_.Flush();
    return Work::kDone;
  }

 private:
  Status Fold() {
    const Measure& measure = *TM_TRY(ChooseMeasure(profile_, context_.options.measure));
    for (uint32_t index = 0; index < measure.self.size(); ++index) {
      if (measure.self[index] == 0) continue;
      StackId stack = names_.Of(StackId{index});
      if (stack == names_.root()) {
        stack = names_.table().Child(stack, context_.model.FrameNamed("[no stack]"));
      }
      weights_.Add(stack, static_cast<uint64_t>(measure.self[index]));
    }
    TruncateDeepPaths(context_, names_.table(), {&weights_, 1});
    paths_ = ListPaths(names_.table(), {&weights_, 1});
    if (!paths_.empty()) return Ok();
    return Empty(absl::StrCat("no stack has any ", Printable(measure.name)),
                 "Choose another measure, or filter less.");
  }

  void Write(StackId stack) {
    const uint32_t depth = names_.table().depth(stack);
    if (depth == 0) return;
    line_.resize(ends_[depth - 1]);
    if (depth > 1) line_ += ';';
    line_ += context_.model.NameOf(names_.table().frame(stack));
    ends_[depth] = line_.size();
    if (weights_.Of(stack) == 0) return;
    absl::StrAppend(&line_, " ", weights_.Of(stack), "\n");
    out_.Append(line_);
  }

  Context& context_;
  SinkBuffer out_;
  Profile profile_;
  FunctionStacks names_;
  Measure weights_;  // By the stacks of `names_`.
  std::vector<StackId> paths_;
  size_t next_ = 0;
  std::string line_;
  std::vector<size_t> ends_ = std::vector<size_t>(kMaxPathDepth + 1);  // In `line_`, by depth.
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateFoldedWriter(const WriterSetup& setup) {
  return std::make_unique<FoldedWriter>(setup);
}

}  // namespace tracemill
