// Writes method traces in every layout. It shares no code with the reader.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tracemill::art {

enum class Action : uint8_t { kEnter, kExit, kUnwind, kUnused };

struct MadeRecord {
  uint32_t thread;
  uint64_t method;
  Action action;
  uint64_t wall_us;
  uint64_t cpu_us = 0;
};

struct MadeTrace {
  std::map<uint32_t, std::string> threads;
  std::map<uint64_t, std::string> methods;  // Columns between tabs.
  std::vector<MadeRecord> records;
  std::string settings = "vm=art\npid=4000\n";
  uint64_t start_us = 0;
};

struct Encoding {
  std::string name;
  unsigned version;
  std::string clock;  // "dual", "wall" or "thread-cpu".
  bool is_streaming = false;
  bool counts_nanoseconds = false;  // For method-first.
  uint64_t frequency = 0;           // For time-first.
  bool has_summary = true;
};

const std::vector<Encoding>& AllEncodings();
Encoding EncodingNamed(const std::string& name);

std::string Encode(const MadeTrace& trace, const Encoding& encoding);

}  // namespace tracemill::art
