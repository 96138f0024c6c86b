#pragma once

#include <deque>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "model/branches/branch_stream.h"
#include "readers/etm/basic_block.h"
#include "symbols/binary_image.h"

namespace tracemill::etm {

// The code of one binary.
class CodeSource {
 public:
  virtual ~CodeSource() = default;
  virtual Code CodeAt(ElfAddress address) = 0;
  // Whether the direct branch there has its target set only when the binary is loaded.
  virtual bool IsUnlinked(ElfAddress branch) = 0;
  virtual const Routine& RoutineAt(ElfAddress address) = 0;
  virtual const Routine& opaque_routine() = 0;
};

// The basic blocks of one binary, each decoded once by OpenCSD, for all processes that map it.
class BlockCache {
 public:
  // The most instructions that are walked for one atom.
  static constexpr uint32_t kMaxInstructions = 65'536;
  // A binary that passes that so often is taken for the wrong one, and is read no further.
  static constexpr uint32_t kMaxOverruns = 64;

  explicit BlockCache(CodeSource& source);
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;

  // opaque() where there is no code.
  BasicBlock& BlockAt(ElfAddress start, DecodeMode mode);
  // What runs after a block of this cache, unless that takes an indirect branch.
  BasicBlock& Next(BasicBlock& block, bool is_taken) {
    return block.next[is_taken] != nullptr ? *block.next[is_taken] : Link(block, is_taken);
  }
  // The part of a block that ran before an exception.
  BasicBlock& Cut(const BasicBlock& block, ElfAddress end);

  // Stands for all code that cannot be read. Its passes are the atoms that fell in it.
  BasicBlock& opaque() { return opaque_; }
  CodeSource& source() { return source_; }

  // The trace contradicts the code.
  void CountMismatch() { ++mismatches_; }
  uint64_t mismatches() const { return mismatches_; }
  uint32_t overruns() const { return overruns_; }

  const std::deque<BasicBlock>& blocks() const { return blocks_; }

 private:
  BasicBlock& Find(ElfAddress start, DecodeMode mode, uint32_t max_size);
  BasicBlock Decode(ElfAddress start, DecodeMode mode, uint32_t max_size);
  BasicBlock& Link(BasicBlock& block, bool is_taken);

  CodeSource& source_;
  BasicBlock opaque_;
  std::deque<BasicBlock> blocks_;
  absl::flat_hash_map<std::tuple<ElfAddress, uint32_t, uint32_t>, BasicBlock*> by_start_;
  uint64_t mismatches_ = 0;
  uint32_t overruns_ = 0;
};

// Up to four bytes of code. It keeps in `code` the stretch that it read last.
Bytes InstructionBytes(CodeSource& source, ElfAddress address, Code& code);

}  // namespace tracemill::etm
