#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/events/event_stream.h"
#include "model/events/mark.h"

namespace tracemill {

// What a start has in common with its finish, as a number that is the same on every run.
uint64_t AsyncId(const Mark& mark);

// The async slices that are open.
class AsyncPairs {
 public:
  static constexpr size_t kMaxOpen = 250'000;

  struct Start {
    uint64_t order = 0;
    TraceEvent event;  // With no text.
    std::string body;
    ThreadId thread{};  // The resolved one.
    bool is_written = false;
  };

  // Null if the slice is open already, as viewers ignore a second start, or if too many are.
  Start* Open(const Mark& mark, const TraceEvent& event);
  std::optional<Start> Close(const Mark& mark);

  // In the order that they were opened.
  std::vector<Start> CloseAll();

  size_t size() const { return open_.size(); }
  bool is_full() const { return open_.size() >= kMaxOpen; }

 private:
  absl::flat_hash_map<uint64_t, Start> open_;
  uint64_t opened_ = 0;
};

}  // namespace tracemill
