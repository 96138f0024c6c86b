#pragma once

#include "readers/reader.h"

namespace tracemill {

// What `simpleperf report-sample --protobuf` writes, and Android Studio saves as .trace.
extern const InputFormat kSimpleperfReportFormat;

}  // namespace tracemill
