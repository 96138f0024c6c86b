#pragma once

#include "base/diagnostics.h"
#include "model/model.h"

namespace tracemill::perf {

// Tells whether a binary that was found by name alone is the recorded build, by how many of the
// functions that the recording names it has at the same place.
class BuildCheck {
 public:
  void Count(bool agrees) { ++(agrees ? same_ : other_); }

  // If not, it warns, and marks the binary as missing again.
  bool Passes(BinaryReport& report, Diagnostics& diagnostics) const;

 private:
  size_t same_ = 0;
  size_t other_ = 0;
};

// Notes that the recording itself has names for the binary.
void NoteRecordedNames(BinaryReport& report);

}  // namespace tracemill::perf
