// What ETMv4 and ETE packets say, with addresses and timestamps made whole.
#pragma once

#include <cstdint>

namespace tracemill::etm {

enum class PacketKind : uint8_t {
  kAtomsOnly,
  kAddress,        // Where execution goes on.
  kSourceAddress,  // The next branch that is taken. Those before it are not.
  kException,      // `value` is where execution would have gone on.
  kContext,        // `value` is the tid, if it has one.
  kTimestamp,
  kTraceInfo,
  kTraceOn,  // Code ran untraced, by design.
  kLoss,
  kCancel,      // Takes back the last `value` atoms, exceptions and source addresses.
  kMispredict,  // The same, and then the last atom is the other way.
};

struct Packet {
  static constexpr unsigned kMaxAtoms = 64;

  uint64_t atoms = 0;  // Those that came before it. The oldest is bit 0, and 1 is taken.
  uint64_t value = 0;  // Bit 0 of an address is set for Thumb code.
  uint8_t atom_count = 0;
  PacketKind kind{};
  uint16_t exception_number = 0;
  bool is_branch_target = false;  // An exception's address also stands for a kAddress before it.
  bool has_tid = false;
  bool is_64_bit = false;
};

// What could not be decoded, in all of a recording.
struct TraceTally {
  uint64_t overflows = 0;
  uint64_t bad_packets = 0;
  uint64_t unsynced_bytes = 0;
  uint64_t missing_blocks = 0;
  uint64_t placeless_atoms = 0;  // Their address or thread is not known.
};

}  // namespace tracemill::etm
