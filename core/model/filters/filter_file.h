// simpleperf's --filter-file: time ranges for all, for processes and for threads.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/error.h"
#include "model/filters/range_set.h"

namespace tracemill {

struct FilterFile {
  std::string clock = "monotonic";
  RangeSet global = RangeSet::All();
  // Once any process or thread is listed, the others have no time at all.
  std::map<uint64_t, RangeSet> by_pid;
  std::map<uint64_t, RangeSet> by_tid;
};

Result<FilterFile> ParseFilterFile(std::string_view text);

}  // namespace tracemill
