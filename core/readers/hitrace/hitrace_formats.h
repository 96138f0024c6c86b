// The three unrelated formats that OpenHarmony calls a trace. All give events.
#pragma once

#include "readers/reader.h"

namespace tracemill {

// `hitrace --raw`, with HongMeng pages or Linux ring-buffer pages.
extern const InputFormat kRawHitraceFormat;

// hiprofiler's container, OHOSPROF. It can also give samples.
extern const InputFormat kHiprofilerFormat;

// The text of hitrace, of atrace and of the kernel's own `trace` file.
extern const InputFormat kFtraceTextFormat;

}  // namespace tracemill
