#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/types.h"
#include "model/ids.h"
#include "model/streams.h"

namespace tracemill {

struct EventTotal {
  std::string name;
  uint64_t count = 0;
  uint64_t period = 0;  // Between samples, in the event's unit; 0 if it is not known.
};

struct Fact {
  std::string label;
  std::string value;
};

// What one input says of itself. Its reader fills in what it knows.
struct Summary {
  std::string file;
  std::string format;  // For people. A reader can make it more exact: "simpleperf recording".
  // What the input holds, wanted or not. Set it whole, and as early as it is known: a job that can
  // use none of it ends there, and names the outputs that apply.
  StreamKinds streams = 0;

  std::string system;  // "Android", "OpenHarmony" or "Linux": it decides how files are fetched.
  std::string device;
  std::string product_props;  // Android's own name for it: "maker:model:name".
  std::string architecture;
  std::string command;
  std::string app_version;
  BinaryId main_binary{};

  std::optional<Nanoseconds> unix_time;  // Of the start.
  std::string clock;                     // Of the times, such as "monotonic".
  Nanoseconds first_time{};
  Nanoseconds last_time{};

  std::vector<EventTotal> events;
  uint64_t thread_count = 0;
  std::vector<Fact> facts;  // Anything else worth showing.
};

}  // namespace tracemill
