#include "readers/perf/build_check.h"

namespace tracemill::perf {
namespace {

constexpr Problem kOtherBuild{
    "perf.other-build", Severity::kWarning,
    "a file of the right name was not used, as its symbols differ from those in the recording",
    "Give the very build that was recorded."};

}  // namespace

bool BuildCheck::Passes(BinaryReport& report, Diagnostics& diagnostics) const {
  // Recorders and Tracemill can read a few symbols differently, such as labels in assembly.
  if (other_ <= same_ / 10) return true;
  diagnostics.Add(kOtherBuild, {.count = 0, .detail = report.found_at});
  report = {.weight = report.weight, .stacks_cut = report.stacks_cut};
  return false;
}

void NoteRecordedNames(BinaryReport& report) {
  report.has_names = true;
  if (report.status == BinaryStatus::kMissing) report.status = BinaryStatus::kInRecording;
}

}  // namespace tracemill::perf
