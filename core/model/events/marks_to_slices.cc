#include "model/events/marks_to_slices.h"

#include "model/events/mark.h"

namespace tracemill {

FrameId MarksToSlices::FrameOf(std::string_view name) {
  const uint32_t index = Raw(model_.strings.Intern(name));
  if (index >= frames_.size()) frames_.resize(model_.strings.size());
  if (frames_[index] == FrameId::kNone) frames_[index] = model_.FrameNamed(name);
  return frames_[index];
}

void MarksToSlices::OnEvents(std::span<const TraceEvent> events) {
  for (const TraceEvent& event : events) {
    if (!event.is_mark) continue;
    if (IsBegin(event.body)) {
      slices_.Add({.time = event.time,
                   .thread = event.thread,
                   .frame = FrameOf(ParseMark(event.body).Title(buffer_)),
                   .action = SliceAction::kEnter});
    } else if (IsEnd(event.body)) {
      slices_.Add({.time = event.time,
                   .thread = event.thread,
                   .action = event.is_added ? SliceAction::kExitUnfinished : SliceAction::kExit});
    }
  }
  slices_.Flush();
}

}  // namespace tracemill
