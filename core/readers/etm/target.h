// The threads and the memory of the machine that was traced.
#pragma once

#include <optional>

#include "model/ids.h"
#include "readers/etm/block_cache.h"
#include "readers/perf/address_cache.h"

namespace tracemill::perf {
class MapTable;
}  // namespace tracemill::perf

namespace tracemill::etm {

// Where some bytes of trace come from.
struct Origin {
  uint32_t moment = 0;  // The number of their AUX block.
  uint32_t cpu = 0;
  int32_t tid = -1;  // For a trace that has none of its own.
};

struct TracedThread {
  ThreadId id{};
  uint32_t space = 1;  // Not 0, and equal only for the same maps.
  const perf::MapTable* maps = nullptr;
  bool is_kept = true;
};

class Target {
 public:
  struct Place {
    BlockCache* code;  // Never null.
    std::optional<ElfAddress> address;
  };

  virtual ~Target() = default;
  virtual TracedThread FindThread(int32_t tid, const Origin& origin) = 0;
  virtual Place Locate(const TracedThread& thread, RuntimeAddress address) = 0;

  BasicBlock& BlockAt(const TracedThread& thread, RuntimeAddress address, DecodeMode mode) {
    return *blocks_.Get(thread.space << DecodeMode::kBits | mode.Bits(), address, [&] {
      const Place place = Locate(thread, address);
      return place.address ? &place.code->BlockAt(*place.address, mode) : &place.code->opaque();
    });
  }

 private:
  perf::AddressCache<BasicBlock*> blocks_;
};

}  // namespace tracemill::etm
