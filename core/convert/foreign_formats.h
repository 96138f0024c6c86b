#pragma once

#include "base/error.h"

namespace tracemill {

// Says what a file that no reader takes is, and what to do with it.
Error ExplainUnreadable(Bytes head);

// Fails for an archive or a text of a kind that is not read. It is quick enough for each file of a
// folder.
Status CheckHowSaved(Bytes head);

}  // namespace tracemill
