#include "readers/perf/perf_reader.h"

#include <utility>

#include "readers/etm/traced_recording.h"
#include "readers/perf/describe.h"
#include "readers/perf/recording.h"
#include "readers/perf/sample_reader.h"

namespace tracemill {
namespace {

Result<std::unique_ptr<Reader>> OpenPerf(const ReaderSetup& setup) {
  std::unique_ptr<perf::Recording> recording =
      TM_TRY(perf::Recording::Open(setup.source, setup.context.diagnostics));
  perf::Describe(*recording, setup.summary);
  if (auto reader = TM_TRY(etm::OpenIfTraced(setup, recording))) return reader;
  return perf::OpenSampleReader(setup, std::move(recording));
}

}  // namespace

const InputFormat kPerfFormat{"perf", "perf.data", perf::IsPerfData, OpenPerf};

}  // namespace tracemill
