// The text of a Gecko profile, version 24.
#pragma once

#include <span>
#include <string_view>

#include "base/sink.h"
#include "model/summary.h"
#include "writers/gecko/gecko_stacks.h"

namespace tracemill::gecko {

// Call in this order: Begin; for each thread BeginThread, AddSample and EndThread; End.
class Json {
 public:
  Json(Sink& sink, const Model& model, const Stacks& stacks)
      : out_(sink), model_(model), stacks_(stacks) {}

  void Begin(const Summary& input);
  void BeginThread(int64_t pid, int64_t tid, std::string_view name);
  void AddSample(StackId stack, Nanoseconds time);
  void EndThread();
  void End();

 private:
  // Each row of a table follows a comma, but for the first.
  void BeginTable(std::string_view name, std::span<const std::string_view> columns);
  void AddStack(StackId stack, std::vector<FrameId>& locations);
  void BeginRow();
  void PutStack(StackId stack);
  void PutNumber(uint64_t number);

  SinkBuffer out_;
  const Model& model_;
  const Stacks& stacks_;
  bool has_threads_ = false;
  std::vector<uint32_t> numbers_;  // By location: its place in the thread's list, if it is there.
  bool has_rows_ = false;
};

}  // namespace tracemill::gecko
