#include "readers/etm/block_cache.h"

#include <algorithm>
#include <cstring>

#include "readers/etm/opencsd.h"

namespace tracemill::etm {
namespace {

constexpr uint32_t kWhole = ~0U;
constexpr size_t kMaxInstructionSize = 4;

ocsd_isa IsaOf(InstructionSet set) {
  if (set == InstructionSet::kA64) return ocsd_isa_aarch64;
  return set == InstructionSet::kA32 ? ocsd_isa_arm : ocsd_isa_thumb2;
}

InstructionSet SetOf(ocsd_isa isa) {
  if (isa == ocsd_isa_aarch64) return InstructionSet::kA64;
  return isa == ocsd_isa_arm ? InstructionSet::kA32 : InstructionSet::kT32;
}

Transfer TransferOf(const ocsd_instr_info& waypoint) {
  if (waypoint.type != OCSD_INSTR_BR && waypoint.type != OCSD_INSTR_BR_INDIRECT) {
    return Transfer::kNone;
  }
  if (waypoint.is_link != 0) return Transfer::kCall;
  if (waypoint.sub_type == OCSD_S_INSTR_V8_ERET) return Transfer::kExceptionReturn;
  const bool returns =
      waypoint.sub_type == OCSD_S_INSTR_V8_RET || waypoint.sub_type == OCSD_S_INSTR_V7_IMPLIED_RET;
  return returns ? Transfer::kReturn : Transfer::kJump;
}

void EndAt(const ocsd_instr_info& waypoint, BasicBlock& block) {
  block.is_walkable = true;
  block.transfer = TransferOf(waypoint);
  block.is_indirect = waypoint.type == OCSD_INSTR_BR_INDIRECT;
  block.target_set = SetOf(waypoint.next_isa);
  if (waypoint.type == OCSD_INSTR_BR) block.target = ElfAddress{waypoint.branch_addr};
  // An IT instruction can make any Thumb branch conditional, and some cores trace a branch to the
  // next instruction as not taken.
  block.is_always_taken = block.transfer != Transfer::kNone && waypoint.is_conditional == 0 &&
                          block.mode.set != InstructionSet::kT32 && block.target != block.end;
}

}  // namespace

Bytes InstructionBytes(CodeSource& source, ElfAddress address, Code& code) {
  const auto rest = [&]() -> Bytes {
    const uint64_t distance = address - code.start;
    return distance < code.bytes.size() ? code.bytes.subspan(static_cast<size_t>(distance))
                                        : Bytes();
  };
  if (rest().size() < kMaxInstructionSize) code = source.CodeAt(address);
  return rest().first(std::min(rest().size(), kMaxInstructionSize));
}

BlockCache::BlockCache(CodeSource& source)
    : source_(source), opaque_{.routine = &source.opaque_routine(), .cache = this} {}

BasicBlock& BlockCache::BlockAt(ElfAddress start, DecodeMode mode) {
  return Find(start, mode, kWhole);
}

BasicBlock& BlockCache::Cut(const BasicBlock& block, ElfAddress end) {
  return Find(block.start, block.mode, static_cast<uint32_t>(end - block.start));
}

BasicBlock& BlockCache::Find(ElfAddress start, DecodeMode mode, uint32_t max_size) {
  const std::tuple key(start, mode.Bits(), max_size);
  if (const auto found = by_start_.find(key); found != by_start_.end()) return *found->second;
  if (overruns_ == kMaxOverruns) return opaque_;
  BasicBlock block = Decode(start, mode, max_size);
  if (block.instructions == 0) return opaque_;
  block.routine = &source_.RoutineAt(start);
  return *(by_start_[key] = &blocks_.emplace_back(block));
}

BasicBlock BlockCache::Decode(ElfAddress start, DecodeMode mode, uint32_t max_size) {
  BasicBlock block{.mode = mode, .cache = this, .start = start, .end = start};
  TrcIDecode decoder;
  ocsd_instr_info instruction{};
  // What later versions add is undefined in earlier ones, so the latest suits all.
  instruction.pe_type = {ARCH_AA64, profile_CortexA};
  instruction.isa = IsaOf(mode.set);
  instruction.wfi_wfe_branch = mode.waits_are_waypoints;
  for (Code code; block.end - start < max_size;) {
    if (block.instructions == kMaxInstructions) {
      ++overruns_;
      break;
    }
    const Bytes bytes = InstructionBytes(source_, block.end, code);
    if (bytes.empty()) break;
    instruction.instr_addr = Raw(block.end);
    instruction.opcode = 0;
    std::memcpy(&instruction.opcode, bytes.data(), bytes.size());
    if (decoder.DecodeInstruction(&instruction) != OCSD_OK) break;
    if (instruction.instr_size > bytes.size()) break;
    ++block.instructions;
    block.last_size = instruction.instr_size;
    block.end = block.end + instruction.instr_size;
    if (instruction.type != OCSD_INSTR_OTHER && max_size == kWhole) {
      EndAt(instruction, block);
      break;
    }
  }
  if (block.transfer != Transfer::kNone && !block.is_indirect && source_.IsUnlinked(block.last())) {
    block.target = {};
    block.next[1] = &opaque_;
  }
  return block;
}

BasicBlock& BlockCache::Link(BasicBlock& block, bool is_taken) {
  const bool branches = is_taken && block.transfer != Transfer::kNone;
  BasicBlock& next = branches
                         ? BlockAt(block.target, {block.target_set, block.mode.waits_are_waypoints})
                         : BlockAt(block.end, block.mode);
  block.next[is_taken] = &next;
  const bool is_plain = is_taken ? block.transfer != Transfer::kCall : !block.is_always_taken;
  if (is_plain && next.is_walkable && next.routine == block.routine) block.quiet[is_taken] = &next;
  return next;
}

}  // namespace tracemill::etm
