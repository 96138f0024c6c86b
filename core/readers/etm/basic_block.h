// Code as the trace sees it: runs of instructions, each of which takes one atom.
#pragma once

#include <array>

#include "base/types.h"
#include "model/ids.h"

namespace tracemill::etm {

class BlockCache;

// What a frame of a stack can stand for. One object is one routine, whatever its name.
struct Routine {
  enum class Kind : uint8_t {
    kFunction,
    kUnnamed,  // All of a binary's code that has no symbol.
    kOpaque,   // Code that cannot be read, or was not traced.
    kException,
  };

  Kind kind{};
  bool is_kernel = false;
  BinaryId binary{};
  FrameId frame{};
  ElfAddress entry{};  // Of a function.
};

enum class InstructionSet : uint8_t { kA64, kA32, kT32 };

// All that decides how bytes are cut into blocks.
struct DecodeMode {
  static constexpr unsigned kBits = 3;

  InstructionSet set{};
  bool waits_are_waypoints = false;

  uint32_t Bits() const { return uint32_t{Raw(set)} << 1 | uint32_t{waits_are_waypoints}; }
};

// What a block's last instruction does when its atom says "taken".
enum class Transfer : uint8_t { kNone, kJump, kCall, kReturn, kExceptionReturn };

struct BasicBlock {
  // These three are by atom. A quiet successor is walkable, and nothing but counting is to be done
  // on the way to it.
  std::array<BasicBlock*, 2> quiet{};
  std::array<uint64_t, 2> passes{};
  std::array<BasicBlock*, 2> next{};

  uint32_t instructions = 0;
  Transfer transfer{};
  bool is_walkable = false;  // It ends in a waypoint: an instruction that takes an atom.
  bool is_indirect = false;
  bool is_always_taken = false;
  DecodeMode mode;
  InstructionSet target_set{};
  uint8_t last_size = 0;
  const Routine* routine = nullptr;  // That holds `start`.
  BlockCache* cache = nullptr;       // Of its binary.
  ElfAddress start{};
  ElfAddress end{};
  ElfAddress target{};  // 0 if the instruction does not tell.

  ElfAddress last() const { return end - last_size; }
  bool is_opaque() const { return routine->kind == Routine::Kind::kOpaque; }
  bool is_entry() const {
    return routine->kind == Routine::Kind::kFunction && routine->entry == start;
  }
  bool StartsWith(const BasicBlock& other) const {
    return start == other.start && cache == other.cache && routine == other.routine;
  }
  bool Follows(const BasicBlock& other) const { return start == other.end && cache == other.cache; }
};

}  // namespace tracemill::etm
