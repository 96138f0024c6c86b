#include "model/adapters/function_stacks.h"

namespace tracemill {

StackId FunctionStacks::Add(StackId stack) {
  known_.resize(model_.stacks.size());
  for (; !IsKnown(stack) && !model_.stacks.IsRoot(stack); stack = model_.stacks.parent(stack)) {
    unknown_.push_back(stack);
  }
  if (!IsKnown(stack)) known_[Raw(stack)] = root();
  StackId made = known_[Raw(stack)];
  for (; !unknown_.empty(); unknown_.pop_back()) {
    const FrameId frame = model_.stacks.frame(unknown_.back());
    made = Push(made, model_.FunctionOf(frame));
    for (size_t line = model_.frames[frame].lines.size(); line > 1; --line) {
      made = Push(made, model_.frames[frame].lines[line - 2].function);
    }
    known_[Raw(unknown_.back())] = made;
  }
  return made;
}

StackId FunctionStacks::Push(StackId parent, FunctionId function) {
  if (Raw(function) >= frames_.size()) frames_.resize(model_.functions.size());
  FrameId& frame = frames_[Raw(function)];
  if (frame == FrameId::kNone) frame = make_frame_(model_, function);
  return table_.Child(parent, frame);
}

}  // namespace tracemill
