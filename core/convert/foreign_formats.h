#pragma once

#include "base/error.h"

namespace tracemill {

// Says what a file that no reader takes is, and what to do with it.
Error ExplainUnreadable(Bytes head);

// Fails for an archive of a kind that is not read.
Status CheckNoForeignArchive(Bytes head);

// Also fails for text whose lines end in CR alone. It is quick enough for each file of a folder.
Status CheckHowSaved(Bytes head);

}  // namespace tracemill
