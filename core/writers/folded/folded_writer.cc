#include "writers/folded/folded_writer.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "model/adapters/frame_functions.h"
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
  explicit FoldedWriter(const WriterSetup& setup) : context_(setup.context), out_(setup.output) {}

  Streams streams() override { return {.profile = &profile_}; }

  Result<Work> Finish() override {
    if (!paths_) TM_TRY(Fold());
    for (size_t written = 0; written < kBytesPerStep;) {
      const std::span<const PathList::Path> paths = paths_->Next();
      if (paths.empty()) {
        out_.Flush();
        return Work::kDone;
      }
      for (const PathList::Path& path : paths) written += Write(path);
    }
    return Work::kMore;
  }

 private:
  Status Fold() {
    const Measure& measure = *TM_TRY(ChooseMeasure(profile_, context_.options.measure));
    if (!HasWeight(measure)) {
      return Empty(absl::StrCat("no stack has any ", Printable(measure.name)),
                   "Choose another measure, or filter less.");
    }
    AddByName(measure);
    profile_ = {};
    TruncateDeepPaths(context_, names_, folded_);
    paths_.emplace(names_, folded_);
    return Ok();
  }

  void AddByName(const Measure& measure) {
    const StackTable& stacks = context_.model.stacks;
    FrameFunctions functions(context_.model, FrameByText);
    std::vector<StackId> named(stacks.size());
    for (uint32_t index = 1; index < named.size(); ++index) {
      const StackId stack{index};
      if (stacks.IsRoot(stack)) {
        named[index] = names_.Root(ThreadId::kNone);
        continue;
      }
      named[index] = named[Raw(stacks.parent(stack))];
      for (const FrameId level : functions.Of(stacks.frame(stack))) {
        named[index] = names_.Child(named[index], level);
      }
    }
    const StackId no_stack =
        names_.Child(names_.Root(ThreadId::kNone), context_.model.FrameNamed("[no stack]"));
    Measure& weights = folded_.measures.emplace_back();
    profile_.ForEachWeight(measure, [&](StackId stack, int64_t weight) {
      weights.Add(folded_.RowOf(stacks.IsRoot(stack) ? no_stack : named[Raw(stack)]),
                  static_cast<uint64_t>(weight));
    });
  }

  std::string_view NameOf(FrameId frame) {
    if (Raw(frame) >= texts_.size()) texts_.resize(context_.model.frames.size());
    if (texts_[Raw(frame)].empty()) texts_[Raw(frame)] = context_.model.NameOf(frame);
    return texts_[Raw(frame)];
  }

  // Returns the length of the path.
  size_t Write(const PathList::Path& path) {
    const uint32_t depth = path.depth;
    if (depth == 0) return 0;
    line_.resize(ends_[depth - 1]);
    if (depth > 1) line_ += ';';
    line_ += NameOf(path.frame);
    ends_[depth] = line_.size();
    if (const int64_t weight = folded_.measures.front().Of(path.row); weight != 0) {
      absl::StrAppend(&line_, " ", weight, "\n");
      out_.Append(line_);
    }
    return line_.size();
  }

  Context& context_;
  SinkBuffer out_;
  Profile profile_;
  StackTable names_;                     // One tree for all threads.
  Profile folded_;                       // One measure, of the stacks of `names_`.
  std::vector<std::string_view> texts_;  // By frame.
  std::optional<PathList> paths_;
  std::string line_;
  std::vector<size_t> ends_ = std::vector<size_t>(kMaxPathDepth + 1);  // In `line_`, by depth.
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateFoldedWriter(const WriterSetup& setup) {
  return std::make_unique<FoldedWriter>(setup);
}

}  // namespace tracemill
