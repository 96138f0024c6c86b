#include "model/filters/stack_rewriter.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "model/adapters/measures.h"

namespace tracemill {

Result<StackRules> StackRules::From(const Options& options) {
  if (options.max_depth == 0U) {
    return WrongUsage("--max-depth 0 would leave nothing", "Give 1 or more.");
  }
  StackRules rules{.dsos = options.dsos,
                   .max_depth = options.max_depth.value_or(kNoLimit),
                   .max_callers = options.max_chain_length.value_or(kNoLimit),
                   .tags_process = std::ranges::contains(options.tag_roots, "comm"),
                   .tags_thread = std::ranges::contains(options.tag_roots, "thread_comm")};
  rules.removed_methods = TM_TRY(Patterns::Compile("--remove-method", options.remove_methods));
  rules.joined_threads =
      TM_TRY(Patterns::Compile("--aggregate-threads", options.aggregate_threads));
  return rules;
}

StackRewriter::StackRewriter(Model& model, StackRules rules, Use use)
    : model_(model), rules_(std::move(rules)) {
  if (use == Use::kTotals) return;
  rules_.joined_threads = {};
  rules_.tags_process = false;
  rules_.tags_thread = false;
}

bool StackRewriter::changes_stacks() const {
  return drops_stacks() || rules_.max_callers != StackRules::kNoLimit ||
         !rules_.joined_threads.empty() || rules_.tags_process || rules_.tags_thread;
}

FrameId StackRewriter::Rewrite(FrameId frame) {
  if (rules_.removed_methods.empty()) return frame;
  if (Raw(frame) >= frames_.size()) frames_.resize(model_.frames.size());
  if (!frames_[Raw(frame)]) frames_[Raw(frame)] = WithoutRemoved(frame);
  return *frames_[Raw(frame)];
}

FrameId StackRewriter::WithoutRemoved(FrameId frame) {
  if (rules_.removed_methods.IsFoundIn(model_.NameOf(frame))) return FrameId::kNone;
  Frame kept = model_.frames[frame];
  kept.is_named_by_binary = false;
  const auto removed = std::ranges::remove_if(kept.lines, [this](const Line& line) {
    return rules_.removed_methods.IsFoundIn(model_.strings[model_.functions[line.function].name]);
  });
  if (removed.empty()) return frame;
  kept.lines.erase(removed.begin(), removed.end());
  return model_.frames.Intern(kept);
}

StackId StackRewriter::Rewrite(StackId stack) {
  Pruned& pruned = Prune(stack);
  if (!pruned.result) {
    const bool is_emptied = pruned.leaf == FrameId::kNone && !model_.stacks.IsRoot(stack);
    const bool is_kept = !is_emptied && (rules_.dsos.empty() || IsInChosenBinary(pruned.leaf));
    pruned.result = is_kept ? Rebase(pruned.stack) : StackId::kNone;
  }
  return *pruned.result;
}

void StackRewriter::Rewrite(Profile& profile, Selection& selection) {
  if (!changes_stacks() && !selection.limits_ids() && !selection.limits_names()) return;
  for (Measure& measure : profile.measures) {
    // The time of a frame that goes is its caller's, but its calls are not.
    const bool stays_with_leaf = measure.name == kCallsMeasure;
    const Measure before{.self = std::exchange(measure.self, {})};
    profile.ForEachWeight(before, [&](StackId stack, int64_t weight) {
      if (!selection.KeepsThread(model_.stacks.thread(stack))) return;
      if (stays_with_leaf && !Prune(stack).keeps_leaf) return;
      const StackId result = Rewrite(stack);
      if (result != StackId::kNone)
        measure.Add(profile.RowOf(result), static_cast<uint64_t>(weight));
    });
  }
}

StackRewriter::Pruned& StackRewriter::Prune(StackId stack) {
  StackTable& stacks = model_.stacks;
  if (Raw(stack) >= pruned_.size()) pruned_.resize(stacks.size());
  StackId known = stack;
  for (; pruned_[Raw(known)].stack == StackId::kNone; known = stacks.parent(known)) {
    if (stacks.IsRoot(known)) {
      pruned_[Raw(known)] = {.stack = known, .keeps_leaf = true};
      break;
    }
    path_.push_back(known);
  }
  for (; !path_.empty(); path_.pop_back()) {
    const Pruned& parent = pruned_[Raw(stacks.parent(path_.back()))];
    const FrameId frame = Rewrite(stacks.frame(path_.back()));
    const bool is_kept = frame != FrameId::kNone && stacks.depth(parent.stack) < rules_.max_depth;
    pruned_[Raw(path_.back())] = {
        .stack = is_kept ? stacks.Child(parent.stack, frame) : parent.stack,
        .leaf = frame == FrameId::kNone ? parent.leaf : frame,
        .keeps_leaf = is_kept};
  }
  return pruned_[Raw(stack)];
}

bool StackRewriter::IsInChosenBinary(FrameId frame) {
  BinaryId binary = model_.mappings[model_.frames[frame].mapping].binary;
  if (binary == BinaryId::kNone) binary = model_.functions[model_.FunctionOf(frame)].binary;
  const std::string_view path = model_.strings[model_.binaries[binary].path];
  return std::ranges::any_of(
      rules_.dsos, [path](std::string_view dso) { return dso == path || dso == BaseName(path); });
}

// Puts the stack's innermost frames on its thread's base.
StackId StackRewriter::Rebase(StackId stack) {
  StackTable& stacks = model_.stacks;
  rebased_.resize(stacks.size());
  // A stack that is cut shares nothing with its parent.
  const bool is_cut = stacks.depth(stack) > 0 && stacks.depth(stack) - 1 > rules_.max_callers;
  StackId known = stack;
  while (is_cut ? path_.size() <= rules_.max_callers
                : !stacks.IsRoot(known) && rebased_[Raw(known)] == StackId::kNone) {
    path_.push_back(known);
    known = stacks.parent(known);
  }
  StackId made =
      is_cut || stacks.IsRoot(known) ? BaseOf(stacks.thread(stack)) : rebased_[Raw(known)];
  for (; !path_.empty(); path_.pop_back()) {
    made = stacks.Child(made, stacks.frame(path_.back()));
    if (!is_cut) rebased_[Raw(path_.back())] = made;
  }
  return made;
}

StackId StackRewriter::BaseOf(ThreadId thread) {
  if (Raw(thread) >= bases_.size()) bases_.resize(model_.threads.size());
  StackId& base = bases_[Raw(thread)];
  if (base == StackId::kNone) base = MakeBase(model_.threads[thread]);
  return base;
}

StackId StackRewriter::MakeBase(Thread thread) {
  const StringId process_name = thread.process_name;
  if (const auto pattern = rules_.joined_threads.WholeMatch(model_.strings[thread.name])) {
    thread.name = model_.strings.Intern(*pattern);
    thread = joined_.try_emplace(*pattern, thread).first->second;
  }
  StackId base = model_.stacks.Root(model_.threads.Intern(thread));
  const auto tag = [&](std::string_view kind, StringId name, int32_t id) {
    const std::string text = name == StringId::kEmpty ? absl::StrCat(kind, id)
                                                      : absl::StrCat(kind, model_.strings[name]);
    base = model_.stacks.Child(base, model_.FrameNamed(text));
  };
  if (rules_.tags_process) tag("process:", process_name, thread.pid);
  if (rules_.tags_thread) tag("thread:", thread.name, thread.tid);
  return base;
}

}  // namespace tracemill
