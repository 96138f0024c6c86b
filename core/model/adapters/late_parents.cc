#include "model/adapters/late_parents.h"

#include <algorithm>
#include <optional>

#include "base/byte_reader.h"
#include "base/source_cursor.h"
#include "model/adapters/tracks.h"

namespace tracemill {
namespace {

// An event is held as one word, if it follows closely on one of the same thread:
//   bits 0-1 action, 2 set, 3-25 frame, 26-45 time since then, 46-63 effort since then.
// Any other has bit 2 clear, and takes four: action and frame, thread, time, effort.
constexpr uint64_t kActionMask = 3;
constexpr uint64_t kShortForm = 4;
constexpr unsigned kFrameShift = 3;
constexpr unsigned kTimeShift = 26;
constexpr unsigned kEffortShift = 46;
constexpr unsigned kFrameBits = kTimeShift - kFrameShift;
constexpr unsigned kTimeBits = kEffortShift - kTimeShift;
constexpr unsigned kEffortBits = 64 - kEffortShift;
constexpr size_t kLongSize = 4 * sizeof(uint64_t);
static_assert(Raw(SliceAction::kExitUnfinished) == kActionMask);

constexpr size_t kChunkSize = 256 << 10;
constexpr int kChunksPerStep = 8;

uint64_t Low(uint64_t word, unsigned bits) { return word & ((uint64_t{1} << bits) - 1); }

void Pack(const SliceEvent& event, const SliceEvent& previous, SinkBuffer& out) {
  const uint64_t frame = Raw(event.frame);
  const uint64_t time = event.time - previous.time;
  const uint64_t effort = event.effort - previous.effort;
  const uint64_t head = Raw(event.action) | frame << kFrameShift;
  const uint64_t excess = frame >> kFrameBits | time >> kTimeBits | effort >> kEffortBits;
  if (excess == 0 && event.thread == previous.thread) [[likely]] {
    out.Put(head | kShortForm | time << kTimeShift | effort << kEffortShift);
  } else {
    out.Put(std::array<uint64_t, 4>{head, Raw(event.thread), Raw(event.time), event.effort});
  }
}

// Turns `event` from the previous one into the next.
void Unpack(ByteReader& in, SliceEvent& event) {
  const auto head = in.Read<uint64_t>();
  event.action = static_cast<SliceAction>(head & kActionMask);
  if ((head & kShortForm) != 0) [[likely]] {
    event.frame = static_cast<FrameId>(Low(head >> kFrameShift, kFrameBits));
    event.time = event.time + Low(head >> kTimeShift, kTimeBits);
    event.effort += head >> kEffortShift;
  } else {
    event.frame = static_cast<FrameId>(head >> kFrameShift);
    event.thread = static_cast<ThreadId>(in.Read<uint64_t>());
    event.time = in.Read<Nanoseconds>();
    event.effort = in.Read<uint64_t>();
  }
}

struct Parent {
  uint64_t position = 0;  // It comes before the held event of this number.
  SliceEvent event;
};

// Gives parents back by position, and of equal ones the last adopted, which is the outermost,
// first. Most stretches are short, so most parents can be put in order at once and spilled.
class ParentQueue {
 public:
  static constexpr uint64_t kNoPosition = ~uint64_t{0};

  explicit ParentQueue(Scratch& scratch) : file_(scratch.Create()) {}

  void Add(const Parent& parent) {
    (parent.position < spilled_end_ ? late_ : recent_).push_back(parent);
    if (recent_.size() == kSpillCount) Spill();
  }

  // After the last Add.
  void Rewind() {
    Spill();
    SortBackwards(late_);
    cursor_.emplace(*file_, FileOffset{}, SourceCursor::kToEnd, kChunkSize);
    ReadSpilled();
  }

  uint64_t next_position() const {
    return std::min(spilled_.position, late_.empty() ? kNoPosition : late_.back().position);
  }

  SliceEvent Take() {
    const bool is_late = !late_.empty() && late_.back().position <= spilled_.position;
    const SliceEvent event = is_late ? late_.back().event : spilled_.event;
    is_late ? late_.pop_back() : ReadSpilled();
    return event;
  }

 private:
  static constexpr size_t kSpillCount = 4096;

  static void SortBackwards(std::vector<Parent>& parents) {
    std::ranges::stable_sort(parents, std::greater(), &Parent::position);
  }

  void Spill() {
    if (recent_.empty()) return;
    SortBackwards(recent_);
    std::ranges::reverse(recent_);
    file_->Write(std::as_bytes(std::span(recent_)));
    spilled_end_ = recent_.back().position + 1;
    recent_.clear();
  }

  void ReadSpilled() {
    const Bytes bytes = cursor_->Take(sizeof spilled_);
    spilled_.position = kNoPosition;
    if (bytes.size() == sizeof spilled_) std::memcpy(&spilled_, bytes.data(), sizeof spilled_);
  }

  std::shared_ptr<ScratchFile> file_;
  std::vector<Parent> recent_;
  std::vector<Parent> late_;  // Those that belong among the spilled ones.
  uint64_t spilled_end_ = 0;
  std::optional<SourceCursor> cursor_;
  Parent spilled_;  // The next.
};

}  // namespace

class LateParents::Held {
 public:
  Held(Context& context, const SliceInfo& info, SliceSink& next)
      : file_(context.scratch.Create()),
        writer_(*file_, kChunkSize),
        stretches_(context.model),
        parents_(context.scratch),
        adoption_(info.adoption_is_call ? SliceAction::kEnter : SliceAction::kEnterUncounted),
        out_({.sink = &next, .info = {.time_is_cpu = info.time_is_cpu, .effort = info.effort}}) {}

  void Add(std::span<const SliceEvent> events) {
    SliceEvent previous = previous_;
    for (const SliceEvent& event : events) {
      Stretch& stretch = stretches_[event.thread];
      if (event.action == SliceAction::kBreak) [[unlikely]] {
        stretch.reset();
        continue;
      }
      if (!stretch) [[unlikely]] {
        stretch = {.position = count_, .event = event};
        stretch->event.action = adoption_;
      }
      if (event.action == SliceAction::kAdopt) [[unlikely]] {
        stretch->event.frame = event.frame;
        parents_.Add(*stretch);
        continue;
      }
      Pack(event, previous, writer_);
      previous = event;
      ++count_;
    }
    previous_ = previous;
  }

  Work Replay() {
    if (!reader_) Rewind();
    for (int chunk = 0; chunk < kChunksPerStep && !reader_->empty(); ++chunk) ReplayChunk();
    out_.Flush();
    return reader_->empty() ? Work::kDone : Work::kMore;
  }

 private:
  using Stretch = std::optional<Parent>;  // What a parent of it would be.

  void Rewind() {
    writer_.Flush();
    reader_.emplace(*file_, FileOffset{}, SourceCursor::kToEnd, kChunkSize);
    parents_.Rewind();
    previous_ = {};
    count_ = 0;
  }

  void ReplayChunk() {
    const Bytes bytes = reader_->Peek(kLongSize);
    // The chunk may end within an event, unless it is the last.
    const size_t margin = bytes.size() == reader_->remaining() ? 0 : kLongSize - 1;
    ByteReader in(bytes);
    SliceEvent event = previous_;
    uint64_t count = count_;
    while (in.remaining() > margin) {
      while (parents_.next_position() == count) out_.Add(parents_.Take());
      const uint64_t stop = parents_.next_position();
      for (; count < stop && in.remaining() > margin; ++count) {
        Unpack(in, event);
        if (in.ok()) out_.Add(event);
      }
    }
    previous_ = event;
    count_ = count;
    reader_->Skip(bytes.size() - in.remaining());
  }

  std::shared_ptr<ScratchFile> file_;
  SinkBuffer writer_;
  std::optional<SourceCursor> reader_;
  PerTrack<Stretch> stretches_;
  ParentQueue parents_;
  SliceAction adoption_;
  SliceEvent previous_;
  uint64_t count_ = 0;
  SliceBatcher out_;
};

LateParents::LateParents(Context& context, SliceSink& next) : context_(context), next_(next) {}
LateParents::~LateParents() = default;

void LateParents::OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) {
  if (!info.late_parents) {
    next_.OnSlices(info, events);
    return;
  }
  if (!held_) held_ = std::make_unique<Held>(context_, info, next_);
  held_->Add(events);
}

Work LateParents::Drain() {
  if (held_ && held_->Replay() == Work::kMore) return Work::kMore;
  held_.reset();
  return Work::kDone;
}

}  // namespace tracemill
