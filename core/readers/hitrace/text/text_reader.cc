#include <memory>
#include <string>

#include "base/scan.h"
#include "base/source_cursor.h"
#include "readers/hitrace/event_output.h"
#include "readers/hitrace/hitrace_formats.h"
#include "readers/hitrace/text/text_line.h"

namespace tracemill {
namespace hitrace {
namespace {

// It leaves room for a mark's name to grow.
constexpr size_t kMaxLineSize = 65'000;
static_assert(kMaxLineSize + kMarkEvent.size() <= kMaxEventSize);

constexpr int kWindowsPerStep = 4;

constexpr Problem kOtherLines{"hitrace.other-lines", Severity::kNote,
                              "lines are not events, and were left out",
                              "Console messages above or among the events do no harm."};
constexpr Problem kLongLines{
    "hitrace.long-lines", Severity::kWarning, "lines were cut to 65,000 bytes",
    "The kernel writes no such line. Copy the file from the device again."};
constexpr Problem kOpenLine{
    "hitrace.cut-line", Severity::kWarning,
    "the last line has no end, so the trace and its last event may be cut short",
    "If the original is longer, copy it again."};

class TextReader final : public Reader {
 public:
  explicit TextReader(const ReaderSetup& setup)
      : setup_(setup), cursor_(*setup.source), parser_(setup.context.model), out_(setup) {
    setup.summary.streams = kEventStream;
  }

  Result<Work> Step() override {
    for (int window = 0; window < kWindowsPerStep && !cursor_.empty(); ++window) ReadWindow();
    if (!cursor_.empty()) return Work::kMore;
    Diagnostics& diagnostics = setup_.context.diagnostics;
    if (other_lines_ > 0) diagnostics.Add(kOtherLines, {.count = other_lines_});
    if (long_lines_ > 0) diagnostics.Add(kLongLines, {.count = long_lines_});
    if (is_within_line_) diagnostics.Add(kOpenLine, {.count = 0});
    TM_TRY(out_.Finish());
    return Work::kDone;
  }

  double progress() const override {
    return static_cast<double>(cursor_.offset()) / static_cast<double>(setup_.source->size());
  }

 private:
  void ReadWindow() {
    const std::string_view window = AsText(cursor_.Peek(kMaxLineSize + 1));
    const bool is_last = window.size() == cursor_.remaining();
    std::string_view rest = window;
    if (is_within_line_) is_within_line_ = scan::TakeUntil(rest, '\n').size() == window.size();
    while (rest.size() > (is_last ? 0 : kMaxLineSize)) {
      const size_t plain = scan::FindUnusual(rest);
      size_t size = plain + (scan::StartsWith(rest.substr(plain), "\r\n") ? 1 : 0);
      if (size < rest.size() && rest[size] == '\n' && size <= kMaxLineSize) [[likely]] {
        ReadLine(scan::TrimRight(rest.substr(0, plain)));
      } else {
        size += scan::Find(rest.substr(size), '\n');
        ReadUnusualLine(rest.substr(0, size));
        is_within_line_ = size == rest.size();
      }
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
    out_.batch().Flush();  // Its events point into the window.
    cursor_.Skip(window.size() - rest.size());
  }

  void ReadUnusualLine(std::string_view line) {
    if (line.size() > kMaxLineSize) ++long_lines_;
    line = line.substr(0, kMaxLineSize);
    EventBatch& batch = out_.batch();
    const std::span<char> copy = batch.Room().first(line.size());
    scan::Copy(copy.data(), line);
    if (!ReadLine(batch.Keep(CleanText(copy)))) batch.Flush();  // That frees the room again.
  }

  // Returns whether it is an event.
  bool ReadLine(std::string_view line) {
    if (line.empty()) return false;
    if (line.front() != '#' && parser_.Parse(line, event_)) [[likely]] {
      out_.Add(event_);
      return true;
    }
    ReadRemark(line);
    return false;
  }

  void ReadRemark(std::string_view line) {
    if (scan::Skip(line, "# entries-in-buffer/entries-written: ")) {
      const std::optional<uint64_t> kept = scan::TakeDigits(line);
      const std::optional<uint64_t> written = scan::Skip(line, "/") ? scan::TakeDigits(line) : kept;
      if (kept && written > kept) out_.losses().events += *written - *kept;
    } else if (scan::Skip(line, "CPU:") && scan::TakeDigits(line) && scan::Skip(line, " [LOST ")) {
      const std::optional<uint64_t> lost = scan::TakeDigits(line);
      (lost ? out_.losses().events : out_.losses().gaps) += lost.value_or(1);
    } else if (!scan::TrimLeft(line).starts_with('#')) {
      ++other_lines_;
    }
  }

  ReaderSetup setup_;
  SourceCursor cursor_;
  LineParser parser_;
  EventOutput out_;
  TraceEvent event_;
  bool is_within_line_ = false;
  uint64_t other_lines_ = 0;
  uint64_t long_lines_ = 0;
};

bool Recognize(Bytes head) {
  Model model;
  LineParser parser(model);
  TraceEvent event;
  std::string_view text = AsText(head);
  text = text.substr(0, text.find('\0'));  // A binary file may well hold such a line.
  while (!text.empty()) {
    std::string line(scan::TakeLine(text));
    if (line.contains('\r')) continue;  // Lines that end in CR alone would be read as one.
    line.resize(CleanText(line));
    if (line.starts_with("# tracer: ") || parser.Parse(line, event)) return true;
  }
  return false;
}

Result<std::unique_ptr<Reader>> Open(const ReaderSetup& setup) {
  return std::make_unique<TextReader>(setup);
}

}  // namespace
}  // namespace hitrace

const InputFormat kFtraceTextFormat{"ftrace-text", "ftrace text", hitrace::Recognize,
                                    hitrace::Open};

}  // namespace tracemill
