// The trace unit of one CPU, as an AUXTRACE_INFO record describes it.
#pragma once

#include <vector>

#include "base/error.h"
#include "base/types.h"

namespace tracemill::etm {

struct Unit {
  uint32_t cpu = 0;
  uint8_t trace_id = 0;                // 0 if it has none.
  uint32_t sink = 0;                   // Trace ids are unique only within a sink.
  bool has_system_timestamps = false;  // They count what TIME_CONV converts.

  // The registers of these names, less "TRC". Only ETE needs `devarch`.
  uint32_t configr = 0;
  uint32_t idr0 = 0;
  uint32_t idr1 = 0;
  uint32_t idr2 = 0;
  uint32_t idr8 = 0;
  uint32_t devarch = 0;

  bool is_ete() const { return (devarch & 0xffff) == 0x5a13; }
  bool has_timestamps() const { return (configr & 1U << 11) != 0; }
  bool has_return_stack() const { return (configr & 1U << 12) != 0; }
  bool waits_are_waypoints() const { return idr2 >> 31 != 0; }
  bool cycle_counts_commit() const { return (idr0 & 0x2000'0080) != 0x2000'0080; }

  // A kernel at EL2 keeps the tid in what the trace calls the VMID.
  bool has_tid_in_vmid() const { return (configr & (1U << 7 | 1U << 15)) != 0; }
  bool has_tids() const { return has_tid_in_vmid() || (configr & 1U << 6) != 0; }
  size_t context_id_size() const { return (idr2 >> 5 & 0x1f) == 4 ? 4 : 0; }
  size_t vmid_size() const { return (idr2 >> 10 & 0x1f) <= 4 ? idr2 >> 10 & 0x1f : 0; }

  bool speculates() const { return idr8 != 0; }                      // Atoms can be cancelled.
  bool has_q_elements() const { return (configr & 3U << 13) != 0; }  // Atoms can be left out.
  bool needs_full_decoder() const { return speculates() || has_q_elements(); }
};

// The first word of an AUXTRACE_INFO record.
enum class TraceKind : uint32_t { kIntelPt = 1, kIntelBts, kCoreSight, kArmSpe };

// From the body of an AUXTRACE_INFO record of CoreSight. There is at least one.
Result<std::vector<Unit>> ParseUnits(Bytes info, FileOffset at);

}  // namespace tracemill::etm
