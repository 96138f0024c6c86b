#include "writers/systrace/systrace_writer.h"

#include <charconv>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/scan.h"
#include "base/source_cursor.h"
#include "base/text.h"
#include "model/adapters/depth_limiter.h"
#include "model/adapters/slice_actions.h"
#include "model/events/event_stream.h"
#include "model/events/mark.h"
#include "writers/systrace/line_prefixes.h"

namespace tracemill {
namespace {

constexpr std::string_view kHeader = R"(# tracer: nop
#
#                                      _-----=> irqs-off
#                                     / _----=> need-resched
#                                    | / _---=> hardirq/softirq
#                                    || / _--=> preempt-depth
#                                    ||| /     delay
#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION
#              | |        |      |   ||||       |         |
)";

constexpr size_t kMaxSliceName = 32'000;

// Small enough to stay in the processor's cache until it is checked and written.
constexpr size_t kChunkSize = size_t{256} << 10;

// Stands for a sched_wakeup's name until the whole trace is known. No other text has this byte.
constexpr std::string_view kUndecidedWakeup = "\x01";

// Perfetto ends its import at "</script>", even in plain text. Chunks hold whole lines.
class ScriptEndGuard final : public Sink {
 public:
  explicit ScriptEndGuard(Sink& out) : out_(out) {}

  void Write(Bytes chunk) override {
    constexpr std::string_view kScriptEnd = "</script>";
    std::string_view text = AsText(chunk);
    for (size_t at = Find(text, kScriptEnd); at < text.size(); at = Find(text, kScriptEnd)) {
      out_.Write(AsBytes(absl::StrCat(text.substr(0, at), "<\\/script>")));
      text.remove_prefix(at + kScriptEnd.size());
    }
    out_.Write(AsBytes(text));
  }

 private:
  // Looks for the first two bytes together, as either alone is on many lines.
  static size_t Find(std::string_view text, std::string_view wanted) {
    constexpr size_t kStride = sizeof(scan::Block);
    size_t at = 0;
    for (; at + kStride < text.size(); at += kStride) {
      const auto pairs =
          (LoadUnchecked<scan::Block>(&text[at]) == static_cast<signed char>(wanted[0])) &
          (LoadUnchecked<scan::Block>(&text[at + 1]) == static_cast<signed char>(wanted[1]));
      if (scan::BitsOf(pairs) != 0 && text.substr(at, kStride + wanted.size()).contains(wanted))
        break;
    }
    return text.find(wanted, at);
  }

  Sink& out_;
};

class SystraceWriter final : public Writer, private EventSink, private SliceSink {
 public:
  explicit SystraceWriter(const WriterSetup& setup)
      : model_(setup.context.model),
        output_(setup.output),
        held_(setup.context.options.wakeup_as_waking ? setup.context.scratch.Create() : nullptr),
        guard_(held_ ? static_cast<Sink&>(*held_) : output_),
        lines_(guard_, kChunkSize),
        prefixes_(model_),
        limiter_(setup.context, *this) {
    lines_.Append(kHeader);
  }

  Streams streams() override { return {.slices = &limiter_, .events = this}; }

  Result<Work> Finish() override {
    if (!has_lines_) {
      return Empty("there is nothing to put on a timeline",
                   "The input has no samples with stacks, no calls and no trace events.");
    }
    lines_.Flush();
    return held_ ? WriteHeld() : Work::kDone;
  }

 private:
  EventUse use() const override { return EventUse::kCopy; }

  void OnEvents(std::span<const TraceEvent> events) override {
    has_lines_ = has_lines_ || !events.empty();
    for (const TraceEvent& event : events) {
      const std::string_view body =
          event.is_mark ? SpellForViewers(event.body, respelt_) : event.body;
      char* at = lines_.Reserve(LinePrefixes::kMaxSize + event.prefix.size() + event.name.size() +
                                body.size());
      if (event.prefix.empty()) {
        at = prefixes_.PrintThread(at, event.thread, event.cpu, event.flags);
        at = prefixes_.PrintRoundedTime(at, event.time);
      } else {
        at = scan::Copy(at, event.prefix);
      }
      at = scan::Copy(scan::Copy(at, held_ ? HeldName(event.name) : event.name), ": ");
      at = body.empty() ? at - 1 : scan::Copy(at, body);
      lines_.Commit(scan::Copy(at, "\n"));
    }
  }

  std::string_view HeldName(std::string_view name) {
    has_waking_ = has_waking_ || name == "sched_waking";
    return name == "sched_wakeup" ? kUndecidedWakeup : name;
  }

  Work WriteHeld() {
    if (!held_cursor_) held_cursor_.emplace(*held_);
    SinkBuffer out(output_);
    std::string_view text = AsText(held_cursor_->Take(SourceCursor::kDefaultWindow));
    while (!text.empty()) {
      const size_t size = scan::Find(text, kUndecidedWakeup[0]);
      out.Append(text.substr(0, size));
      text.remove_prefix(size);
      if (scan::Skip(text, kUndecidedWakeup))
        out.Append(has_waking_ ? "sched_wakeup" : "sched_waking");
    }
    out.Flush();
    return held_cursor_->empty() ? Work::kDone : Work::kMore;
  }

  void OnSlices(const SliceInfo& /*info*/, std::span<const SliceEvent> events) override {
    has_lines_ = has_lines_ || !events.empty();
    for (const SliceEvent& event : events) {
      const bool is_begin = IsEnter(event.action);
      const std::string_view name = is_begin ? NameOf(event.frame) : "";
      char* at = lines_.Reserve(LinePrefixes::kMaxSize + name.size());
      at = prefixes_.PrintThread(at, event.thread, 0, TraceEvent().flags);
      at = scan::Copy(prefixes_.PrintExactTime(at, event.time), kMarkEvent);
      at = scan::Copy(at, is_begin ? ": B|" : ": E|");
      at = std::to_chars(at, at + 10, static_cast<uint32_t>(model_.threads[event.thread].pid)).ptr;
      lines_.Commit(scan::Copy(scan::Copy(at, name), "\n"));
    }
  }

  // With the bar before it.
  std::string_view NameOf(FrameId frame) {
    if (Raw(frame) >= names_.size()) names_.resize(model_.frames.size());
    if (names_[Raw(frame)] == StringId::kEmpty) {
      const std::string printable = Printable(CutUtf8(model_.NameOf(frame), kMaxSliceName));
      const std::string_view name = scan::TrimRight(printable);
      names_[Raw(frame)] =
          model_.strings.Intern(absl::StrCat("|", name.empty() ? kUnnamedSlice : name));
    }
    return model_.strings[names_[Raw(frame)]];
  }

  Model& model_;
  Sink& output_;
  std::shared_ptr<ScratchFile> held_;  // All the text, where wake-ups may have to be renamed.
  std::optional<SourceCursor> held_cursor_;
  ScriptEndGuard guard_;
  SinkBuffer lines_;
  LinePrefixes prefixes_;
  DepthLimiter limiter_;
  std::vector<StringId> names_;  // By frame.
  std::string respelt_;
  bool has_lines_ = false;
  bool has_waking_ = false;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateSystraceWriter(const WriterSetup& setup) {
  return std::make_unique<SystraceWriter>(setup);
}

}  // namespace tracemill
