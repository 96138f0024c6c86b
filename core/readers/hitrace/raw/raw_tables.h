// The text sections of a raw file, read.
#pragma once

#include <vector>

#include "model/summary.h"
#include "readers/hitrace/print/event_format.h"
#include "readers/hitrace/print/interpreter.h"
#include "readers/hitrace/raw/raw_index.h"

namespace tracemill::hitrace {

struct RawTables {
  std::vector<EventFormat> formats;
  KernelTables kernel;
  absl::flat_hash_map<int32_t, int32_t> tgids;
  uint8_t long_size = 8;  // The kernel's.
};

// The header's flag describes the recorder, not the kernel, so it only decides if nothing else
// does.
RawTables ReadTables(const RawIndex& index, bool recorder_is_32_bit);

void DescribeDevice(const RawIndex& index, Summary& summary);

}  // namespace tracemill::hitrace
