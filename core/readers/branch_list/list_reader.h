#pragma once

#include "readers/reader.h"

namespace tracemill {

// simpleperf's branch lists, in the chunked layout and in the old one.
extern const InputFormat kBranchListFormat;

}  // namespace tracemill
