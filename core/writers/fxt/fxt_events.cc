#include "writers/fxt/fxt_events.h"

#include "base/scan.h"
#include "model/adapters/depth_limiter.h"
#include "model/events/async_pairs.h"
#include "model/events/fields.h"

namespace tracemill {
namespace {

// Names often hold a frame number or a time. Past this many, they are written out each time, so
// that memory does not grow with the trace.
constexpr size_t kMaxSharedTexts = 24'000;
constexpr size_t kMaxSharedSize = 512;

// Where counters of the whole machine are shown.
constexpr FxtThread kKernel{.pid = 0, .tid = 0};

}  // namespace

FxtEvents::FxtEvents(FxtEncoder& encoder, Context& context)
    : encoder_(encoder),
      context_(context),
      directory_(context.model),
      scheduling_(encoder, context.model),
      depths_(context.model) {
  const auto id = [&context](std::string_view text) { return context.model.strings.Intern(text); };
  names_ = {id("ftrace"), id("text"),       id("value"),    id("state"),        id("khz"),
            id("level"),  id("tags"),       id("chain"),    id("category"),     id("track"),
            id("cookie"), id("unfinished"), id("cpu_idle"), id("cpu_frequency")};
}

void FxtEvents::OnEvents(std::span<const TraceEvent> events) {
  for (const TraceEvent& event : events) {
    directory_.Learn(event);
    arguments_.clear();
    if (event.is_mark) {
      WriteMark(event);
    } else if (!scheduling_.Write(event) && !WriteKernelCounter(event)) {
      event.fields.empty() ? AddFields(event.body, ' ') : AddFields(event.fields);
      Write(FxtEventKind::kInstant, event, Shared(event.name));
    }
  }
}

void FxtEvents::Finish() {
  for (const Row& row : rows_) {
    if (row.named != ThreadId::kNone) encoder_.Introduce(directory_.Resolve(row.named));
  }
  scheduling_.NameThreads(directory_);
  if (has_kernel_counters_) encoder_.NameProcess(kKernel.pid, "Kernel");
  if (too_deep_ > 0) context_.diagnostics.Add(DepthLimiter::kTooDeep, {.count = too_deep_});
}

void FxtEvents::WriteMark(const TraceEvent& event) {
  if (IsBegin(event)) return WriteBegin(event);
  if (IsEnd(event.body)) return WriteEnd(event);
  const Mark mark = ParseMark(event.body);
  if (mark.kind == MarkKind::kText) {
    AddFields(event.body, ' ');
    Write(FxtEventKind::kInstant, event, Shared(event.name));
  } else if (mark.kind == MarkKind::kCounter) {
    encoder_.WriteCounter({.kind = FxtEventKind::kCounter,
                           .time = event.time,
                           .thread = {.pid = mark.pid, .tid = mark.pid},
                           .name = Shared(mark.Title(name_buffer_))},
                          names_.value, mark.value);
  } else if (mark.kind == MarkKind::kAsyncStart || mark.kind == MarkKind::kAsyncFinish) {
    WriteAsync(event, mark);
  } else {
    AddArgumentsOf(mark);
    Write(FxtEventKind::kInstant, event, Shared(mark.Title(name_buffer_)));
  }
}

void FxtEvents::WriteBegin(const TraceEvent& event) {
  const Row& row = RowOf(event.thread);
  if (++*row.depth > DepthLimiter::kMaxDepth) {
    ++too_deep_;
    return;
  }
  if (Raw(event.body_id) >= begins_.size()) begins_.resize(Raw(event.body_id) + 1U);
  Begin& known = begins_[Raw(event.body_id)];
  if (known.name == StringId::kEmpty) {
    const Mark mark = ParseMark(event.body);
    AddArgumentsOf(mark);
    const FxtText name = Shared(mark.Title(name_buffer_));
    if (event.body_id != BodyId::kNone && mark.chain.empty() && mark.arguments.empty()) {
      StringTable& strings = context_.model.strings;
      known = {strings.Intern(mark.Title(name_buffer_)), strings.Intern(mark.Level()),
               strings.Intern(mark.Tags())};
    }
    Write(FxtEventKind::kBegin, event, name);
  } else if (known.level == StringId::kEmpty) {
    encoder_.UseThread(row.shown);
    encoder_.Begin(event.time, known.name);
  } else {
    const FxtArgument arguments[] = {{names_.level, known.level}, {names_.tags, known.tags}};
    encoder_.Write(
        {.kind = FxtEventKind::kBegin, .time = event.time, .thread = row.shown, .name = known.name},
        arguments);
  }
}

void FxtEvents::WriteEnd(const TraceEvent& event) {
  const Row& row = RowOf(event.thread);
  if ((*row.depth)-- > DepthLimiter::kMaxDepth) return;
  encoder_.UseThread(row.shown);
  event.is_added ? encoder_.End(event.time, names_.unfinished, 1) : encoder_.End(event.time);
}

void FxtEvents::WriteAsync(const TraceEvent& event, const Mark& mark) {
  const uint64_t id = AsyncId(mark);
  std::string_view name = mark.Title(name_buffer_);
  const bool is_start = mark.kind == MarkKind::kAsyncStart;
  if (is_start) {
    if (!mark.track.empty()) open_on_tracks_[id] = name;
    arguments_.push_back({names_.cookie, mark.value});
    AddArgumentsOf(mark);
  } else {
    if (const auto start = open_on_tracks_.extract(id)) name = name_buffer_ = start.mapped();
    if (event.is_added) arguments_.push_back({names_.unfinished, uint64_t{1}});
  }
  // Perfetto pairs them within a process, and the two threads need not be of one.
  encoder_.Write({.kind = is_start ? FxtEventKind::kAsyncBegin : FxtEventKind::kAsyncEnd,
                  .time = event.time,
                  .thread = {.pid = mark.pid, .tid = RowOf(event.thread).shown.tid},
                  .name = Shared(name),
                  .id = id},
                 arguments_);
}

bool FxtEvents::WriteKernelCounter(const TraceEvent& event) {
  using enum PowerState::Kind;
  const std::optional<PowerState> power = ParsePowerState(event);
  if (!power) return false;
  FxtEvent counter{
      .kind = FxtEventKind::kCounter, .time = event.time, .thread = kKernel, .id = power->cpu};
  if (power->kind == kFrequency) {
    counter.name = names_.cpu_frequency;
    encoder_.WriteCounter(counter, names_.khz, power->state);
  } else if (power->kind == kIdle) {
    counter.name = names_.cpu_idle;
    encoder_.WriteCounter(counter, names_.state,
                          static_cast<int32_t>(power->state));  // -1 is awake.
  } else {
    // HongMeng's clocks also carry temperatures, so they get no unit.
    counter.name = Shared(power->name);
    counter.id = 0;
    encoder_.WriteCounter(counter, names_.state, power->state);
  }
  has_kernel_counters_ = true;
  return true;
}

const FxtEvents::Row& FxtEvents::AddRow(ThreadId id) {
  // Only a scheduling event that could not be read comes without its process.
  const Thread thread = context_.model.threads[id];
  const ThreadId named =
      thread.pid != 0 ? id : directory_.Resolve(thread.tid, context_.model.strings[thread.name]);
  if (Raw(id) >= rows_.size()) rows_.resize(context_.model.threads.size());
  return rows_[Raw(id)] = {
             .named = named, .shown = encoder_.Introduce(named), .depth = &depths_[id]};
}

void FxtEvents::Write(FxtEventKind kind, const TraceEvent& event, const FxtText& name) {
  encoder_.Write({.kind = kind,
                  .time = event.time,
                  .thread = RowOf(event.thread).shown,
                  .category = event.is_mark ? StringId::kEmpty : names_.ftrace,
                  .name = name},
                 arguments_);
}

void FxtEvents::AddArgumentsOf(const Mark& mark) {
  const auto add_shared = [this](StringId name, std::string_view text) {
    std::visit([&](auto shared) { arguments_.push_back({name, shared}); }, Shared(text));
  };
  if (!mark.level_and_tags.empty()) {
    add_shared(names_.level, mark.Level());
    add_shared(names_.tags, tags_buffer_ = mark.Tags());
  }
  if (!mark.chain.empty()) arguments_.push_back({names_.chain, mark.chain});
  if (!mark.track.empty()) add_shared(names_.track, mark.track);
  if (!mark.category.empty()) add_shared(names_.category, mark.category);
  AddFields(mark.arguments, ',');
}

// What is not "key=value", or finds no room in the record, is kept as text.
void FxtEvents::AddFields(std::string_view text, char separator, size_t most) {
  while (!text.empty()) {
    if (arguments_.size() + 1 == most) {
      arguments_.push_back({Shared("more"), text});
      return;
    }
    const std::string_view key = TakeKey(text);
    AddText(key.empty() ? names_.text : Shared(key), TakeValue(text, separator));
  }
}

void FxtEvents::AddFields(std::span<const EventField> fields) {
  size_t most = FxtEncoder::kMaxArguments - fields.size();  // Each that follows needs a place.
  for (const EventField& field : fields) {
    ++most;
    const StringId key = field.key == StringId::kEmpty ? names_.text : field.key;
    std::string_view text = field.text;
    if (field.is_number) {
      arguments_.push_back({key, field.number});
    } else if (scan::Find(text, '=') == text.size() || arguments_.size() + 1 == most) {
      AddText(key, text);
    } else {
      if (field.key != StringId::kEmpty) AddText(key, TakeValue(text, ' '));
      AddFields(text, ' ', most);
    }
  }
}

void FxtEvents::AddText(const FxtText& key, std::string_view value) {
  FxtArgument argument{key, value};
  // With a leading zero it may be octal or hex.
  const bool is_padded = value.size() > 1 && value[0] == '0';
  if (const std::optional<int64_t> number = scan::ToInteger(value); number && !is_padded)
    argument.value = *number;
  arguments_.push_back(argument);
}

FxtText FxtEvents::Shared(std::string_view text) {
  if (const auto known = shared_.find(text); known != shared_.end()) return known->second;
  if (shared_.size() == kMaxSharedTexts || text.size() > kMaxSharedSize) return text;
  return shared_[text] = context_.model.strings.Intern(text);
}

}  // namespace tracemill
