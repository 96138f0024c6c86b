#include "writers/fxt/fxt_slices.h"

#include "base/error.h"
#include "model/adapters/slice_actions.h"

namespace tracemill {

FxtSlices::FxtSlices(FxtEncoder& encoder, Model& model)
    : encoder_(encoder),
      model_(model),
      cpu_time_name_(model.strings.Intern("cpu_ns")),
      instructions_name_(model.strings.Intern("instructions")),
      begun_earlier_name_(model.strings.Intern("begun_earlier")),
      unfinished_name_(model.strings.Intern("unfinished")),
      open_efforts_(model) {}

void FxtSlices::OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) {
  StringId effort_name{};
  if (info.effort == Effort::kCpuNanoseconds) effort_name = cpu_time_name_;
  if (info.effort == Effort::kInstructions) effort_name = instructions_name_;

  ThreadId thread{};
  std::vector<uint64_t>* open = nullptr;
  for (const SliceEvent& event : events) {
    if (event.thread != thread || open == nullptr) [[unlikely]] {
      thread = event.thread;
      thread_ = encoder_.Introduce(thread);
      encoder_.UseThread(thread_);
      open = &open_efforts_[thread];
    }
    if (IsEnter(event.action)) {
      open->push_back(event.effort);
      Begin(event);
    } else {
      TM_CHECK(!open->empty());
      End(event, effort_name, event.effort - open->back());
      open->pop_back();
    }
  }
}

StringId FxtSlices::FindName(FrameId frame) {
  if (Raw(frame) >= names_.size()) names_.resize(model_.frames.size());
  const StringId name = model_.functions[model_.FunctionOf(frame)].name;
  return names_[Raw(frame)] = name == StringId::kEmpty ? model_.strings.Intern("[unnamed]") : name;
}

inline void FxtSlices::Begin(const SliceEvent& event) {
  const StringId name = NameOf(event.frame);
  if (event.action == SliceAction::kEnter) [[likely]] {
    encoder_.Begin(event.time, name);
    return;
  }
  const FxtArgument mark{begun_earlier_name_, uint64_t{1}};
  encoder_.Write(
      {.kind = FxtEventKind::kBegin, .time = event.time, .thread = thread_, .name = name},
      {&mark, 1});
}

inline void FxtSlices::End(const SliceEvent& event, StringId effort_name, uint64_t effort) {
  const bool is_finished = event.action == SliceAction::kExit;
  const bool has_effort = effort_name != StringId::kEmpty;
  if (is_finished && !has_effort) {
    encoder_.End(event.time);
  } else if (is_finished && effort >> 32 == 0) {
    encoder_.End(event.time, effort_name, static_cast<uint32_t>(effort));
  } else {
    std::vector<FxtArgument> arguments;
    if (has_effort) arguments.push_back({effort_name, effort});
    if (!is_finished) arguments.push_back({unfinished_name_, uint64_t{1}});
    encoder_.Write({.kind = FxtEventKind::kEnd, .time = event.time, .thread = thread_}, arguments);
  }
}

}  // namespace tracemill
