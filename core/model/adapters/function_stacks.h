#pragma once

#include <vector>

#include "model/model.h"

namespace tracemill {

// The model's stacks as a flame graph shows them: one level for each function, inlined ones too,
// with no addresses, lines or threads. They form one tree, in a table of their own.
class FunctionStacks {
 public:
  // Gives the frame that stands for a function. Functions that get the same one merge.
  using FrameMaker = FrameId (*)(Model& model, FunctionId function);

  FunctionStacks(Model& model, FrameMaker make_frame) : model_(model), make_frame_(make_frame) {}

  StackId Of(StackId stack) { return IsKnown(stack) ? known_[Raw(stack)] : Add(stack); }

  StackId root() { return table_.Root(ThreadId::kNone); }
  StackTable& table() { return table_; }

 private:
  bool IsKnown(StackId stack) const {
    return Raw(stack) < known_.size() && known_[Raw(stack)] != StackId::kNone;
  }
  StackId Add(StackId stack);
  StackId Push(StackId parent, FunctionId function);

  Model& model_;
  FrameMaker make_frame_;
  StackTable table_;
  std::vector<StackId> known_;   // By the model's stack.
  std::vector<FrameId> frames_;  // By function.
  std::vector<StackId> unknown_;
};

}  // namespace tracemill
