#pragma once

#include <vector>

#include "readers/etm/trace_cursor.h"

namespace tracemill::etm {

// One way through all of a recording's trace.
class TracePass {
 public:
  virtual ~TracePass() = default;

  virtual bool done() const = 0;
  // Does about a chunk's worth, and returns how many bytes it has passed.
  virtual uint64_t Advance() = 0;
};

// Takes the blocks as the recording lists them.
class PassInOrder final : public TracePass {
 public:
  PassInOrder(TraceInput& input, TraceCursor::LaneFactory make_lane)
      : cursor_(input, AllBlocks(input.index), std::move(make_lane)) {}

  bool done() const override { return cursor_.done(); }
  uint64_t Advance() override { return cursor_.Advance(); }

 private:
  static std::vector<const AuxBlock*> AllBlocks(const TraceIndex& index) {
    std::vector<const AuxBlock*> blocks;
    for (const AuxBlock& block : index.blocks()) blocks.push_back(&block);
    return blocks;
  }

  TraceCursor cursor_;
};

}  // namespace tracemill::etm
