#pragma once

#include "model/context.h"

namespace tracemill {

// Warns of each filter that was set but cannot act on the last input, or on what `writer` takes.
void WarnOfIdleOptions(Context& context, const Streams& writer);

}  // namespace tracemill
