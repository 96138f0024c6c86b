#pragma once

#include "base/sink.h"
#include "model/branches/branch_list.h"

namespace tracemill {

// Prints a list that has been closed, for people.
void DumpBranchList(BranchList& list, Sink& sink);

}  // namespace tracemill
