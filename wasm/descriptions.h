// The core's tables and results as the types of worker/types.ts.
#pragma once

#include <emscripten/val.h>

#include "convert/job.h"
#include "convert/session.h"

namespace tracemill {

emscripten::val DescribeCatalog();
emscripten::val DescribeContents(const FileContents& contents);
emscripten::val DescribeJob(Job& job);

}  // namespace tracemill
