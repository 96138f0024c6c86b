#pragma once

#include "readers/reader.h"

namespace tracemill {

// Method traces of ART and Dalvik, as slices.
extern const InputFormat kArtFormat;

}  // namespace tracemill
