// Makes a branch list of a trace: how often each run of atoms followed each address.
#pragma once

#include <memory>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/branches/branch_stream.h"
#include "readers/etm/recorded_target.h"
#include "readers/etm/trace_cursor.h"
#include "readers/perf/address_cache.h"

namespace tracemill::etm {

class SequenceCounter {
 public:
  SequenceCounter(const RecordedTarget::Setup& setup, Target& target, Diagnostics& diagnostics,
                  BranchSink& sink)
      : setup_(setup), target_(target), diagnostics_(diagnostics), sink_(sink) {}

  std::unique_ptr<Lane> MakeLane(const Unit& unit, const AuxBlock& block, TraceInput& input);

  // Hands on what it holds. Call it at the end.
  void Flush();

 private:
  class SequenceLane;

  // An address in a binary. Addresses that are not kept have one of the first two.
  enum class StartId : uint32_t { kUnmapped, kLeftOut, kFirst };

  struct Start {
    BinaryId binary;
    ListedFileId file;
    uint64_t address;
  };
  // Most sequences are short and come many times, so they are added up here first.
  struct Slot {
    uint64_t marked_atoms = 0;  // With a 1 above the last. 0 in a free slot.
    StartId start{};
    uint32_t count = 0;
  };

  static constexpr unsigned kFirstSlotBits = 12;
  static constexpr unsigned kMaxSlotBits = 20;

  StartId StartOf(const TracedThread& thread, uint64_t address) {
    return start_cache_.Get(thread.space, RuntimeAddress{address},
                            [&] { return FindStart(thread, address); });
  }
  StartId FindStart(const TracedThread& thread, uint64_t address);
  void AddShort(StartId start, uint64_t marked_atoms);
  void Deliver(StartId id, Bytes atoms, uint32_t atom_count, uint32_t times);

  RecordedTarget::Setup setup_;
  Target& target_;
  Diagnostics& diagnostics_;
  BranchSink& sink_;

  std::vector<Start> starts_;
  absl::flat_hash_map<std::pair<ListedFileId, uint64_t>, StartId> start_ids_;
  perf::AddressCache<StartId> start_cache_;

  unsigned slot_bits_ = kFirstSlotBits;
  std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << kFirstSlotBits);
  size_t slots_used_ = 0;
};

}  // namespace tracemill::etm
