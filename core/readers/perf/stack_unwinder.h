#pragma once

#include <array>
#include <span>
#include <vector>

#include "absl/container/btree_map.h"
#include "model/context.h"
#include "readers/perf/address_cache.h"
#include "readers/perf/binary_table.h"
#include "readers/perf/sample_record.h"
#include "symbols/unwinder.h"

namespace tracemill::perf {

// Unwinds the samples that carry a copy of the stack, and counts why some stop short.
class StackUnwinder final : private AddressSpace {
 public:
  StackUnwinder(Machine kernel, BinaryTable& binaries) : kernel_(kernel), binaries_(binaries) {}

  // The user frames, innermost first and ready to look up. They last until the next call.
  std::span<const RuntimeAddress> Run(const SampleRecord& sample, const Process& process);

  void Report(Context& context, Summary& summary) const;

 private:
  Place Locate(RuntimeAddress address) override;
  Place Find(RuntimeAddress address);

  Machine kernel_;
  BinaryTable& binaries_;
  const Process* process_ = nullptr;
  AddressCache<Place> places_;
  std::vector<RuntimeAddress> frames_;
  std::array<uint64_t, Raw(UnwindEnd::kUnsupported) + 1> ends_{};
  absl::btree_map<BinaryId, uint64_t> cut_by_;
};

}  // namespace tracemill::perf
