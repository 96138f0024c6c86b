// Recovers a call chain from a sample's registers and its copy of the stack.
#pragma once

#include <array>
#include <vector>

#include "base/types.h"
#include "symbols/machine.h"

namespace tracemill {

struct UnwindRule;

inline constexpr size_t kMaxUnwoundFrames = 512;

// A thread's registers, by their DWARF numbers.
struct Registers {
  static constexpr size_t kCount = 32;

  // From a sample's REGS_USER: `values` holds a u64 for each set bit of `mask`. `kernel` is the
  // recording's architecture, and `is_32_bit` says that the sample's abi is 1.
  static Registers FromPerf(Machine kernel, bool is_32_bit, uint64_t mask, Bytes values);

  Machine machine = Machine::kOther;
  uint64_t pc = 0;
  uint32_t known = 0;  // A bit for each of `values`.
  std::array<uint64_t, kCount> values{};
};

// The maps of the sampled process.
class AddressSpace {
 public:
  enum class Kind : uint8_t {
    kUnmapped,
    kMissing,  // In a binary that was not given.
    kKnown,    // In one that was, or in JIT code, which no file could describe.
  };
  struct Place {
    Kind kind = Kind::kUnmapped;
    const UnwindRule* rule =
        nullptr;  // BinaryImage::UnwindRuleAt. With none, frame pointers are tried.
  };

  virtual ~AddressSpace() = default;
  virtual Place Locate(RuntimeAddress address) = 0;  // For each frame, so cache it.
};

enum class UnwindEnd : uint8_t {
  kComplete,       // The outermost frame was reached.
  kMissingBinary,  // That of the last frame.
  kNoRule,         // The last frame's binary does not say how to go on, and frame pointers failed.
  kStackCut,       // The copy of the stack ends.
  kBadFrame,       // A caller would lie in no map, or no further up the stack.
  kTooDeep,        // kMaxUnwoundFrames.
  kUnsupported,    // The machine, or registers are lacking.
};

// Appends the frames, innermost first, starting with the pc. `stack` is the valid bytes, from the
// stack pointer up. The addresses are **ready to look up**: those of callers are already moved back
// by one, into the call, and have neither a Thumb bit nor pointer authentication bits.
UnwindEnd Unwind(const Registers& registers, Bytes stack, AddressSpace& space,
                 std::vector<RuntimeAddress>& frames);

}  // namespace tracemill
