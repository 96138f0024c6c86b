#pragma once

#include <optional>
#include <vector>

#include "model/context.h"
#include "readers/perf/address_cache.h"
#include "readers/perf/frame_namer.h"
#include "readers/perf/hiperf_stacks.h"
#include "readers/perf/sample_record.h"
#include "readers/perf/stack_unwinder.h"

namespace tracemill::perf {

// Makes a sample's stack from whichever it carries: a call chain, a copy of the stack, or LBR
// calls. Frames are innermost first.
class StackBuilder {
 public:
  StackBuilder(const Recording& recording, TaskTable& tasks, BinaryTable& binaries,
               Context& context, SymbolStore& store, bool names_may_wait);

  // Refills `frames`. If the user half comes in a later record, returns that record's cookie.
  std::optional<uint64_t> Collect(const SampleRecord& sample, const Process& process,
                                  std::vector<FrameId>& frames);

  // `mode` is the sample's.
  void AppendDeferred(CpuMode mode, Words chain, const Process& process,
                      std::vector<FrameId>& frames);

  // For a whole stack.
  void RemoveRuntimeFrames(std::vector<FrameId>& frames) const;

  // After the last stack, until it is done.
  Work NameWaiting() { return namer_.NameWaiting(); }

  void Report(Summary& summary) const;

 private:
  // What an address is looked up in.
  struct Zone {
    CpuMode mode;
    const Process* process;
    uint32_t generation;
  };
  struct ChainEnd {
    size_t user_start;  // The index of the first user frame, or past the last frame.
    std::optional<uint64_t> cookie;
  };

  Zone ZoneOf(CpuMode mode, const Process& process) const;
  const Process& ServerOf(const SampleRecord& sample, size_t part, const Process& own);
  FrameId FrameAt(const Zone& zone, RuntimeAddress address);
  FrameId FindFrame(const Zone& zone, RuntimeAddress address);
  size_t AppendCallers(const Zone& zone, Words chain, size_t index, std::vector<FrameId>& frames);
  ChainEnd AppendChain(const SampleRecord& sample, const Process& process,
                       std::vector<FrameId>& frames);

  TaskTable& tasks_;
  Context& context_;
  bool is_linux_perf_;
  FrameNamer namer_;
  HiperfStacks hiperf_stacks_;
  Machine machine_;
  BinaryTable& binaries_;
  std::optional<StackUnwinder> unwinder_;
  AddressCache<FrameId, 17> cache_;
};

}  // namespace tracemill::perf
