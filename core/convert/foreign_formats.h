#pragma once

#include "base/error.h"

namespace tracemill {

// Says what a file that no reader takes is, and what to do with it.
Error ExplainUnreadable(Bytes head);

}  // namespace tracemill
