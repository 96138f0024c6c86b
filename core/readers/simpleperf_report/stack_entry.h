#pragma once

#include <vector>

#include "readers/simpleperf_report/name_table.h"

namespace tracemill::simpleperf_report {

// A sample. Nearly all of a report is these, so they are parsed without a generated class.
struct StackEntry {
  static constexpr int kFieldNumber = 1;

  Nanoseconds time{};
  int32_t tid = 0;
  std::vector<Place> places;  // Innermost first.
  uint64_t weight = 0;
  uint64_t event = 0;

  // Refills it. False if the entry is damaged.
  bool Parse(Bytes entry);
};

}  // namespace tracemill::simpleperf_report
