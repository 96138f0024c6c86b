#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/adapters/tracks.h"
#include "model/context.h"
#include "model/events/event_stream.h"
#include "model/events/mark.h"
#include "model/events/text_map.h"
#include "writers/fxt/fxt_encoder.h"
#include "writers/fxt/fxt_scheduling.h"

namespace tracemill {

// Writes ftrace events: marks as slices and counters, scheduling, the CPUs' frequency and idle
// state as counters, and all others as instants with their fields.
class FxtEvents final : public EventSink {
 public:
  FxtEvents(FxtEncoder& encoder, Context& context);

  void OnEvents(std::span<const TraceEvent> events) override;
  bool takes_fields() const override { return true; }

  // Writes the names that only the whole trace gives.
  void Finish();

 private:
  struct Names {
    StringId ftrace, text, value, state, khz, level, tags, chain, category, track, cookie,
        unfinished, cpu_idle, cpu_frequency;
  };
  struct Row {
    ThreadId named{};  // The id to write the thread under.
    FxtThread shown;
    uint32_t* depth = nullptr;  // Null until the thread has come.
  };
  // One that has no further arguments.
  struct Begin {
    StringId name{};
    StringId level{};
    StringId tags{};
  };

  const Row& RowOf(ThreadId thread) {
    const bool is_known = Raw(thread) < rows_.size() && rows_[Raw(thread)].depth != nullptr;
    return is_known ? rows_[Raw(thread)] : AddRow(thread);
  }
  const Row& AddRow(ThreadId id);

  void WriteMark(const TraceEvent& event);
  void WriteBegin(const TraceEvent& event);
  void WriteEnd(const TraceEvent& event);
  void WriteAsync(const TraceEvent& event, const Mark& mark);
  bool WriteKernelCounter(const TraceEvent& event);
  void Write(FxtEventKind kind, const TraceEvent& event, const FxtText& name);

  void AddArgumentsOf(const Mark& mark);
  void AddFields(std::string_view text, char separator, size_t most = FxtEncoder::kMaxArguments);
  void AddFields(std::span<const EventField> fields);
  void AddText(const FxtText& key, std::string_view value);
  FxtText Shared(std::string_view text);

  FxtEncoder& encoder_;
  Context& context_;
  Names names_;
  ThreadDirectory directory_;
  FxtScheduling scheduling_;
  PerTrack<uint32_t> depths_;
  uint64_t too_deep_ = 0;
  bool has_kernel_counters_ = false;
  std::vector<Row> rows_;      // By thread.
  std::vector<Begin> begins_;  // By BodyId.
  TextMap<StringId> shared_;
  absl::flat_hash_map<uint64_t, std::string> open_on_tracks_;  // Their ends do not name them.
  std::vector<FxtArgument> arguments_;
  std::string name_buffer_;
  std::string tags_buffer_;
};

}  // namespace tracemill
