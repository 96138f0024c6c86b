// What a walk over the trace tells the call stacks. Branches within a function are left out.
#pragma once

#include "readers/etm/basic_block.h"

namespace tracemill::etm {

// A CPU's events come in pieces, each of one thread and from a kResume to a kPause. Only kTimestamp
// and kTraceOn also come between pieces.
enum class FlowKind : uint8_t {
  kArrive,     // At `to`; by the branch that ends `from`, if there is one.
  kException,  // `to` would have run next.
  kResume,     // `value` is the ThreadId.
  kPause,      // `from` and `to` are those of an arrival that did not come.
  kTimestamp,  // `value` is in ticks.
  kTraceOn,    // Any time may have passed.
};

struct FlowEvent {
  const BasicBlock* from = nullptr;
  const BasicBlock* to = nullptr;
  uint64_t instructions = 0;  // That ran since the event before.
  uint64_t value = 0;         // Once it is paced, the time.
  FlowKind kind{};
  bool is_loss = false;   // Trace was lost before this kResume, or after this kPause.
  bool is_empty = false;  // An exception came before the first instruction of this kArrive.
  uint16_t exception_number = 0;
};

}  // namespace tracemill::etm
