#include "model/events/marks_to_slices.h"

#include "model/events/mark.h"

namespace tracemill {

FrameId MarksToSlices::FrameOf(const TraceEvent& begin) {
  if (Raw(begin.body_id) >= body_frames_.size()) body_frames_.resize(Raw(begin.body_id) + 1U);
  FrameId& known = body_frames_[Raw(begin.body_id)];
  if (known != FrameId::kNone && begin.body_id != BodyId::kNone) return known;
  const std::string_view name = ParseMark(begin.body).Title(buffer_);
  const uint32_t index = Raw(model_.strings.Intern(name));
  if (index >= frames_.size()) frames_.resize(model_.strings.size());
  if (frames_[index] == FrameId::kNone) frames_[index] = model_.FrameNamed(name);
  return known = frames_[index];
}

void MarksToSlices::OnEvents(std::span<const TraceEvent> events) {
  for (const TraceEvent& event : events) {
    if (!event.is_mark) continue;
    if (IsBegin(event)) {
      slices_.Add({.time = event.time,
                   .thread = event.thread,
                   .frame = FrameOf(event),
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
