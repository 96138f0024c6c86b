#include "readers/hitrace/profiler/ftrace_events.h"

#include "readers/hitrace/merged_source.h"

namespace tracemill::hitrace {
namespace {

enum EventPart : uint8_t { kTgid = 2, kComm = 3, kCommon = 50, kFirstBody = 100 };
enum CommonField : uint8_t { kFlags = 2, kPreemptCount = 3, kTid = 4 };

constexpr uint64_t kLastBody = 9999;
constexpr uint8_t kLongSize = 8;
constexpr int kEventsPerStep = 1 << 14;

}  // namespace

FtraceEvents::FtraceEvents(const ReaderSetup& setup, const FtraceSurvey& survey)
    : context_(setup.context),
      survey_(survey),
      source_(SourceForPlaces(setup.source, survey.runs().size())),
      interpreter_(survey.kernel()),
      out_(setup),
      places_(survey.runs().size()),
      bodies_(kLastBody + 1) {
  for (uint32_t run = 0; run < places_.size(); ++run) {
    if (Advance(run)) heap_.Add(run, places_[run].time, Raw(places_[run].piece.offset));
  }
}

Result<Work> FtraceEvents::Step() {
  for (int count = 0; count < kEventsPerStep && !heap_.empty(); ++count, ++events_read_) {
    const uint32_t run = heap_.first();
    const Place& place = places_[run];
    if (!Decode(place)) ReportDamagedMessage(place.piece.offset, context_.diagnostics);
    if (Advance(run)) {
      heap_.MoveFirst(place.time, Raw(place.piece.offset));
    } else {
      heap_.RemoveFirst();
    }
  }
  if (!heap_.empty()) return Work::kMore;
  TM_TRY(Finish());
  return Work::kDone;
}

// Moves to the run's next event, or its first. False at the end.
bool FtraceEvents::Advance(uint32_t run) {
  Place& place = places_[run];
  while (true) {
    while (place.event.Advance()) {
      if (place.event.number() != kEventOfBatch) continue;
      place.time = TimeOfEvent(place.event.bytes());
      return true;
    }
    const std::deque<BatchPiece>& pieces = survey_.runs()[run].pieces;
    if (place.next_piece == pieces.size()) return false;
    place.piece = pieces[place.next_piece++];
    if (place.bytes.size() < place.piece.size) place.bytes.resize(place.piece.size);
    const MutableBytes room = MutableBytes(place.bytes).first(place.piece.size);
    place.event = ProtoFields(room.first(source_.ReadAt(place.piece.offset, room)));
  }
}

// Returns whether the event is sound.
bool FtraceEvents::Decode(const Place& place) {
  int32_t tgid = 0;
  std::string_view name;
  std::array<uint64_t, kTid + 1> common{};
  uint64_t body_number = 0;
  Bytes payload;
  ProtoFields in(place.event.bytes());
  while (in.Advance()) {
    if (in.number() == kTgid) {
      tgid = static_cast<int32_t>(in.value());
    } else if (in.number() == kComm) {
      name = in.text();
    } else if (in.number() >= kFirstBody) {
      body_number = in.number();
      payload = in.bytes();
    } else if (in.number() == kCommon) {
      for (ProtoFields field(in.bytes()); field.Advance();) {
        if (field.number() < common.size())
          common[static_cast<size_t>(field.number())] = field.value();
      }
    }
  }
  if (!in.ok()) return false;
  Body* const body = BodyNumbered(body_number);
  if (body == nullptr) {
    ++undescribed_;
    return true;
  }
  TraceEvent& event =
      out_.batch().Next() = {.time = place.time,
                             .thread = ThreadOf(tgid, static_cast<int32_t>(common[kTid]), name),
                             .cpu = place.piece.cpu};
  body->printer.Name(event);
  const Detail detail = out_.Count(event, body->kind);
  if (detail == Detail::kNothing) return true;
  event.flags = FlagColumns(common[kFlags], common[kPreemptCount]);
  const std::optional<Bytes> record = layout_.LayOut(body->fields, payload);
  if (!record) return false;
  body->printer.Print(*record, interpreter_, out_.batch(), event, detail);
  out_.batch().Commit();
  return true;
}

// Null for a number that is not known.
FtraceEvents::Body* FtraceEvents::BodyNumbered(uint64_t number) {
  if (number > kLastBody) return nullptr;
  Slot& slot = bodies_[static_cast<size_t>(number)];
  if (std::exchange(slot.is_looked_up, true)) return slot.body.get();
  if (const std::optional<EventFormat> format = PluginEventFormat(number)) {
    slot.body =
        std::make_unique<Body>(format->fields, RecordPrinter(*format, kLongSize, out_.keys()));
    slot.body->kind = out_.KindOf(slot.body->printer.name());
  }
  return slot.body.get();
}

ThreadId FtraceEvents::ThreadOf(int32_t tgid, int32_t tid, std::string_view name) {
  if (tid == 0) name = kIdleThreadName;
  if (tid == 0 || tgid < 0) tgid = 0;
  LastThread& last = threads_[tid];
  if (last.id != ThreadId::kNone && last.tgid == tgid && scan::Equal(last.name, name))
    return last.id;
  last.tgid = tgid;
  last.name = name;
  if (name.empty() || name == kUnknownThreadName) {
    const auto& names = survey_.kernel().thread_names;
    const auto listed = names.find(tid);
    name = listed == names.end() ? std::string_view() : listed->second;
  }
  Model& model = context_.model;
  return last.id =
             model.threads.Intern({.pid = tgid, .tid = tid, .name = model.strings.Intern(name)});
}

Status FtraceEvents::Finish() {
  ReportUndescribed(undescribed_, context_.diagnostics);
  for (const Slot& slot : bodies_) {
    if (slot.body) slot.body->printer.Report(context_.diagnostics);
  }
  out_.losses() = survey_.losses();
  return out_.Finish();
}

}  // namespace tracemill::hitrace
