#include "writers/fxt/fxt_events.h"

#include "base/scan.h"
#include "model/adapters/depth_limiter.h"
#include "model/events/async_pairs.h"

namespace tracemill {
namespace {

// Names often hold a frame number or a time. Past this many, they are written out each time, so
// that memory does not grow with the trace.
constexpr size_t kMaxSharedTexts = 24'000;
constexpr size_t kMaxSharedSize = 512;

// Where counters of the whole machine are shown.
constexpr FxtThread kKernel{.pid = 0, .tid = 0};

// The size of the "key" that `text` starts with, if "=" follows it; else 0.
size_t KeySize(std::string_view text) {
  const size_t size = scan::FindFirst(
      text, [](auto bytes) { return (bytes == '=') | (bytes == ' ') | (bytes == ','); });
  return size < text.size() && text[size] == '=' ? size : 0;
}

// Takes all up to the next key: a value can hold the separator.
std::string_view TakeValue(std::string_view& text, char separator) {
  size_t end = scan::Find(text, separator);
  while (end < text.size() && KeySize(scan::TrimLeft(text.substr(end + 1))) == 0) {
    const std::string_view rest = scan::TrimLeft(text.substr(end + 1));
    end = text.size() - rest.size() + scan::Find(rest, separator);
  }
  const std::string_view value = text.substr(0, end);
  text = scan::TrimLeft(text.substr(std::min(end + 1, text.size())));
  return value;
}

}  // namespace

FxtEvents::FxtEvents(FxtEncoder& encoder, Context& context)
    : encoder_(encoder),
      context_(context),
      directory_(context.model),
      scheduling_(encoder, context.model),
      depths_(context.model) {
  const auto id = [&context](std::string_view text) { return context.model.strings.Intern(text); };
  names_ = {id("ftrace"), id("text"),  id("value"),    id("state"), id("khz"),    id("level"),
            id("tags"),   id("chain"), id("category"), id("track"), id("cookie"), id("unfinished")};
}

void FxtEvents::OnEvents(std::span<const TraceEvent> events) {
  for (const TraceEvent& event : events) {
    directory_.Learn(event);
    arguments_.clear();
    if (event.is_mark) {
      WriteMark(event);
    } else if (!scheduling_.Write(event) && !WriteKernelCounter(event)) {
      AddFields(event.body, ' ');
      Write(FxtEventKind::kInstant, event, Shared(event.name));
    }
  }
}

void FxtEvents::Finish() {
  for (const ThreadId thread : named_threads_) {
    if (thread != ThreadId::kNone) encoder_.Introduce(directory_.Resolve(thread));
  }
  scheduling_.NameThreads(directory_);
  if (has_kernel_counters_) encoder_.NameProcess(kKernel.pid, "Kernel");
  if (too_deep_ > 0) context_.diagnostics.Add(DepthLimiter::kTooDeep, {.count = too_deep_});
}

void FxtEvents::WriteMark(const TraceEvent& event) {
  if (IsEnd(event.body)) return WriteEnd(event);
  const Mark mark = ParseMark(event.body);
  if (mark.kind == MarkKind::kText) {
    AddFields(event.body, ' ');
    Write(FxtEventKind::kInstant, event, Shared(event.name));
  } else if (mark.kind == MarkKind::kCounter) {
    const FxtArgument value{names_.value, mark.value};
    encoder_.Write({.kind = FxtEventKind::kCounter,
                    .time = event.time,
                    .thread = {.pid = mark.pid, .tid = mark.pid},
                    .name = Shared(mark.Title(name_buffer_))},
                   {&value, 1});
  } else if (mark.kind == MarkKind::kAsyncStart || mark.kind == MarkKind::kAsyncFinish) {
    WriteAsync(event, mark);
  } else if (mark.kind == MarkKind::kBegin && ++depths_[event.thread] > DepthLimiter::kMaxDepth) {
    ++too_deep_;
  } else {
    AddArgumentsOf(mark);
    Write(mark.kind == MarkKind::kBegin ? FxtEventKind::kBegin : FxtEventKind::kInstant, event,
          Shared(mark.Title(name_buffer_)));
  }
}

void FxtEvents::WriteEnd(const TraceEvent& event) {
  if (depths_[event.thread]-- > DepthLimiter::kMaxDepth) return;
  if (event.is_added) arguments_.push_back({names_.unfinished, uint64_t{1}});
  Write(FxtEventKind::kEnd, event, StringId::kEmpty);
}

void FxtEvents::WriteAsync(const TraceEvent& event, const Mark& mark) {
  const uint64_t id = AsyncId(mark);
  std::string_view name = mark.Title(name_buffer_);
  if (mark.kind == MarkKind::kAsyncStart) {
    if (!mark.track.empty()) open_on_tracks_[id] = name;
    arguments_.push_back({names_.cookie, mark.value});
    AddArgumentsOf(mark);
    return Write(FxtEventKind::kAsyncBegin, event, Shared(name), id);
  }
  const auto start = open_on_tracks_.extract(id);
  if (!start.empty()) name = start.mapped();
  if (event.is_added) arguments_.push_back({names_.unfinished, uint64_t{1}});
  Write(FxtEventKind::kAsyncEnd, event, Shared(name), id);
}

// "state=1800000 cpu_id=3", after a clock's name, which can hold blanks.
bool FxtEvents::WriteKernelCounter(const TraceEvent& event) {
  const bool is_clock = scan::Equal(event.name, "clock_set_rate");
  const bool is_idle = scan::Equal(event.name, "cpu_idle");
  if (!is_clock && !is_idle && !scan::Equal(event.name, "cpu_frequency")) return false;
  std::string_view text = event.body;
  std::string_view name = event.name;
  if (is_clock) {
    name = text.substr(0, text.rfind(" state="));
    text = scan::TrimLeft(text.substr(name.size()));
  }
  const std::optional<int64_t> state =
      scan::Skip(text, "state=") ? scan::TakeInteger(text) : std::nullopt;
  const std::optional<uint64_t> cpu =
      scan::Skip(text, " cpu_id=") ? scan::TakeDigits(text) : std::nullopt;
  if (!state || !cpu || name.empty()) return false;
  // An idle state of -1 is awake. HongMeng's clocks also carry temperatures, so they get no unit.
  const FxtArgument value{is_clock || is_idle ? names_.state : names_.khz,
                          is_idle ? int64_t{static_cast<int32_t>(*state)} : *state};
  encoder_.Write({.kind = FxtEventKind::kCounter,
                  .time = event.time,
                  .thread = kKernel,
                  .name = Shared(name),
                  .id = is_clock ? 0 : *cpu},
                 {&value, 1});
  has_kernel_counters_ = true;
  return true;
}

void FxtEvents::Write(FxtEventKind kind, const TraceEvent& event, const FxtText& name,
                      uint64_t id) {
  if (Raw(event.thread) >= named_threads_.size())
    named_threads_.resize(context_.model.threads.size());
  ThreadId& named = named_threads_[Raw(event.thread)];
  if (named == ThreadId::kNone) {
    // Only a scheduling event that could not be read comes without its process.
    const Thread thread = context_.model.threads[event.thread];
    named = thread.pid != 0 ? event.thread
                            : directory_.Resolve(thread.tid, context_.model.strings[thread.name]);
  }
  encoder_.Write({.kind = kind,
                  .time = event.time,
                  .thread = encoder_.Introduce(named),
                  .category = event.is_mark ? StringId::kEmpty : names_.ftrace,
                  .name = name,
                  .id = id},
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
void FxtEvents::AddFields(std::string_view text, char separator) {
  while (!text.empty()) {
    if (arguments_.size() + 1 == FxtEncoder::kMaxArguments) {
      arguments_.push_back({Shared("more"), text});
      return;
    }
    const std::string_view key = text.substr(0, KeySize(text));
    if (!key.empty()) text.remove_prefix(key.size() + 1);
    const std::string_view value = TakeValue(text, separator);
    FxtArgument argument{key.empty() ? names_.text : Shared(key), value};
    // With a leading zero it may be octal or hex.
    const bool is_padded = value.size() > 1 && value[0] == '0';
    if (const std::optional<int64_t> number = scan::ToInteger(value); number && !is_padded)
      argument.value = *number;
    arguments_.push_back(argument);
  }
}

FxtText FxtEvents::Shared(std::string_view text) {
  if (const auto known = shared_.find(text); known != shared_.end()) return known->second;
  if (shared_.size() == kMaxSharedTexts || text.size() > kMaxSharedSize) return text;
  return shared_[text] = context_.model.strings.Intern(text);
}

}  // namespace tracemill
