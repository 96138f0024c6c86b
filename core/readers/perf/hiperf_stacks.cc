#include "readers/perf/hiperf_stacks.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

// A node:     | 63: top bits are ones | 62..40: next index | 39..0: address |
// A stack id: | 63..23: length                             | 22..0: index   |
constexpr unsigned kAddressBits = 40;
constexpr unsigned kIndexBits = 23;
constexpr uint64_t kAddressMask = (uint64_t{1} << kAddressBits) - 1;
constexpr uint32_t kIndexMask = (1U << kIndexBits) - 1;
constexpr uint64_t kMaxLength = 8192;  // What a record could have held.

}  // namespace

HiperfStacks::HiperfStacks(const Recording& recording) {
  const std::vector<std::byte> bytes = recording.ReadFeature(Feature::kHiperfStackTable);
  ByteReader in(bytes);
  for (auto tables = in.Read<uint32_t>(); tables > 0 && in.ok(); --tables) {
    const auto pid = in.Read<int32_t>();
    in.Skip(sizeof(uint32_t));
    for (ByteReader nodes(in.Take(in.Read<uint32_t>(), 12)); !nodes.empty();) {
      const auto index = nodes.Read<uint32_t>();
      nodes_[{pid, index}] = nodes.Read<uint64_t>();
    }
  }
}

Words HiperfStacks::Restore(const SampleRecord& sample) {
  chain_.clear();
  if (sample.rest.size() < sizeof(uint64_t)) return {};
  const auto id = ReadField<uint64_t>(sample.rest.last(sizeof(uint64_t)), 0);
  const uint64_t length = std::min(id >> kIndexBits, kMaxLength);
  for (auto index = static_cast<uint32_t>(id) & kIndexMask; index != 0 && chain_.size() < length;) {
    const auto found = nodes_.find({sample.id.pid, index});
    if (found == nodes_.end()) break;
    const uint64_t node = found->second;
    chain_.push_back(node >> 63 != 0 ? node | ~kAddressMask : node & kAddressMask);
    index = static_cast<uint32_t>(node >> kAddressBits) & kIndexMask;
  }
  return Words(std::as_bytes(std::span(chain_)));
}

}  // namespace tracemill::perf
