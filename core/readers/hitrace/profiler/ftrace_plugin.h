#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/context.h"
#include "readers/hitrace/event_output.h"
#include "readers/hitrace/record_printer.h"

namespace tracemill::hitrace {

// Decodes the ftrace plugin's messages. Names and symbols can follow the events that need them, so
// Survey takes every message before Decode takes any.
class FtracePlugin {
 public:
  static constexpr std::string_view kName = "ftrace-plugin";

  FtracePlugin(Model& model, EventSink& out) : model_(model), interpreter_(kernel_), out_(&out) {}

  void Survey(Bytes message);
  void EndSurvey() { kernel_.symbols.Seal(); }
  bool has_events() const { return has_events_; }
  std::string_view clock() const { return clock_; }

  // Events go out in the order of the file. Returns whether the message is sound.
  bool Decode(Bytes message);

  void Finish(Losses& losses, Diagnostics& diagnostics);

 private:
  struct Body {
    std::vector<Field> fields;
    RecordPrinter printer;
  };

  void SurveyStatistics(Bytes statistics);
  bool DecodeBatch(Bytes batch);
  bool DecodeEvent(Bytes message, uint32_t cpu);
  Body* BodyNumbered(uint64_t number);
  ThreadId ThreadOf(int32_t tgid, int32_t tid, std::string_view name);

  Model& model_;
  KernelTables kernel_;
  Interpreter interpreter_;
  EventBatch out_;
  bool has_events_ = false;
  std::string clock_ = "boot";                           // The plugin's default.
  std::map<uint64_t, std::unique_ptr<Body>> bodies_;     // Null for a number that is not known.
  absl::flat_hash_map<int32_t, ThreadId> last_threads_;  // By tid.
  std::vector<std::byte> record_;
  uint64_t lost_at_start_ = 0;
  uint64_t lost_at_end_ = 0;
  uint64_t gaps_ = 0;
  uint64_t undescribed_ = 0;
};

}  // namespace tracemill::hitrace
