#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "model/filters/patterns.h"
#include "model/filters/selection.h"
#include "model/model.h"
#include "model/options.h"
#include "model/profile.h"

namespace tracemill {

// The options that change stacks, in the order in which they apply.
struct StackRules {
  static constexpr uint64_t kNoLimit = ~uint64_t{0};

  static Result<StackRules> From(const Options& options);

  Patterns removed_methods;
  std::vector<std::string> dsos;
  uint64_t max_depth = kNoLimit;
  uint64_t max_callers = kNoLimit;
  Patterns joined_threads;
  bool tags_process = false;
  bool tags_thread = false;
};

// Applies the rules, once to each distinct stack.
class StackRewriter {
 public:
  // A timeline keeps its threads apart, and names them itself.
  enum class Use : uint8_t { kTotals, kTimeline };

  StackRewriter(Model& model, StackRules rules, Use use);

  bool drops_frames() const {
    return !rules_.removed_methods.empty() || rules_.max_depth != StackRules::kNoLimit;
  }
  bool drops_stacks() const { return drops_frames() || !rules_.dsos.empty(); }
  bool changes_stacks() const;
  uint64_t max_depth() const { return rules_.max_depth; }

  // Without its inlined functions that are removed; kNone if its own function is.
  FrameId Rewrite(FrameId frame);

  // kNone if the stack is left out.
  StackId Rewrite(StackId stack);

  // Also leaves out the threads that `selection` does.
  void Rewrite(Profile& profile, Selection& selection);

 private:
  struct Pruned {
    StackId stack{};  // Without the frames that are removed or too deep. kNone until known.
    FrameId leaf{};   // The innermost that is not removed, however deep.
    bool keeps_leaf = false;
    std::optional<StackId> result;
  };

  Pruned& Prune(StackId stack);
  FrameId WithoutRemoved(FrameId frame);
  bool IsInChosenBinary(FrameId frame);
  StackId Rebase(StackId stack);
  StackId BaseOf(ThreadId thread);
  StackId MakeBase(Thread thread);

  Model& model_;
  StackRules rules_;
  std::vector<std::optional<FrameId>> frames_;  // By frame.
  std::vector<Pruned> pruned_;                  // By stack.
  std::vector<StackId> rebased_;                // By pruned stack.
  std::vector<StackId> bases_;                  // By thread: its root, and the tags on that.
  absl::flat_hash_map<std::string_view, Thread> joined_;  // By pattern.
  std::vector<StackId> path_;
};

}  // namespace tracemill
