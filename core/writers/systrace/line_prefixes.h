#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/adapters/tracks.h"
#include "model/model.h"

namespace tracemill {

// Prints all that stands before an event's name:
//     render_service-996   (  996) [004] d.h1  2500.404554:
class LinePrefixes {
 public:
  static constexpr size_t kMaxSize = 256;

  explicit LinePrefixes(const Model& model) : model_(model), tracks_(model) {}

  // Each returns the end of what it wrote.
  char* PrintThread(char* at, ThreadId thread, uint32_t cpu, const std::array<char, 4>& flags);
  char* PrintRoundedTime(char* at, Nanoseconds time);  // To a microsecond, as the kernel has it.
  char* PrintExactTime(char* at, Nanoseconds time);

 private:
  std::string MakeLabel(ThreadId id);
  char* PrintSeconds(char* at, uint64_t seconds);

  const Model& model_;
  TrackTable tracks_;
  std::vector<std::string> labels_;  // By thread.
  uint64_t seconds_ = UINT64_MAX;
  std::string seconds_text_;
};

}  // namespace tracemill
