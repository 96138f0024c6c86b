#pragma once

#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/cached_source.h"
#include "readers/etm/trace_index.h"

namespace tracemill::etm {

// Reads the buffers' streams of bytes out of the file.
class AuxBytes {
 public:
  static constexpr size_t kMaxUnpackedPayload = size_t{256} << 20;

  AuxBytes(std::shared_ptr<Source> source, const TraceIndex& index);

  // Returns how much it filled: less than all where the recording lacks the bytes.
  size_t Read(BufferId buffer, uint64_t offset, MutableBytes into);

  // Whether a compressed payload was damaged, or too large.
  bool has_bad_payload() const { return has_bad_payload_; }

 private:
  // The payload of a buffer that was read last.
  struct Opened {
    const Payload* payload = nullptr;
    bool is_compressed = false;
    std::vector<std::byte> unpacked;
  };

  size_t ReadPayload(BufferId buffer, const Payload& payload, uint64_t distance, MutableBytes into);
  Opened Open(const Payload& payload);

  CachedSource file_;
  const TraceIndex& index_;
  absl::flat_hash_map<BufferId, Opened> opened_;
  uint64_t unpacked_size_ = 0;
  bool has_bad_payload_ = false;
};

}  // namespace tracemill::etm
