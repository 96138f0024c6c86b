#include "readers/etm/aux_bytes.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "containers/decompressor.h"
#include "containers/unpack.h"

namespace tracemill::etm {
namespace {

constexpr size_t kWindowSize = size_t{512} << 10;
constexpr size_t kMaxWindows = 128;
constexpr uint32_t kZstdMagic = 0xfd2f'b528;

}  // namespace

// A timeline reads the buffers of all CPUs side by side.
AuxBytes::AuxBytes(std::shared_ptr<Source> source, const TraceIndex& index)
    : file_(std::move(source), kWindowSize, std::min(2 * index.units().size() + 4, kMaxWindows)),
      index_(index) {}

size_t AuxBytes::Read(BufferId buffer, uint64_t offset, MutableBytes into) {
  size_t filled = 0;
  while (filled < into.size()) {
    const uint64_t next = offset + filled;
    const std::span<const Payload> payloads = index_.PayloadsFrom(buffer, next);
    if (payloads.empty()) break;
    MutableBytes part = into.subspan(filled);
    // What lies past the start of the next payload is padding.
    if (payloads.size() > 1 && payloads[1].offset - next < part.size()) {
      part = part.first(static_cast<size_t>(payloads[1].offset - next));
    }
    const size_t size = ReadPayload(buffer, payloads[0], next - payloads[0].offset, part);
    if (size == 0) break;
    filled += size;
  }
  return filled;
}

size_t AuxBytes::ReadPayload(BufferId buffer, const Payload& payload, uint64_t distance,
                             MutableBytes into) {
  if (opened_[buffer].payload != &payload) {
    unpacked_size_ -= std::exchange(opened_[buffer], {}).unpacked.size();
    if (unpacked_size_ > kMaxUnpackedPayload) {
      opened_.clear();
      unpacked_size_ = 0;
    }
    unpacked_size_ += (opened_[buffer] = Open(payload)).unpacked.size();
  }
  const Opened& opened = opened_[buffer];
  const uint64_t size = opened.is_compressed ? opened.unpacked.size() : payload.size;
  if (distance >= size) return 0;
  into = into.first(static_cast<size_t>(std::min<uint64_t>(into.size(), size - distance)));
  if (!opened.is_compressed) return file_.ReadAt(payload.at + distance, into);
  std::ranges::copy(Bytes(opened.unpacked).subspan(static_cast<size_t>(distance), into.size()),
                    into.begin());
  return into.size();
}

// simpleperf's -z sets no flag for it, so compression is told by the bytes.
AuxBytes::Opened AuxBytes::Open(const Payload& payload) {
  Opened opened{.payload = &payload};
  opened.is_compressed =
      ReadField<uint32_t>(file_.ReadBytes(payload.at, sizeof kZstdMagic), 0) == kZstdMagic;
  if (opened.is_compressed && payload.size <= kMaxUnpackedPayload) {
    const uint64_t limit =
        std::min<uint64_t>(kMaxUnpackedPayload, kWindowSize + payload.size * kMaxUnpackRatio);
    const std::vector<std::byte> packed =
        file_.ReadBytes(payload.at, static_cast<size_t>(payload.size));
    if (auto bytes = Decompress(Codec::kZstd, packed, static_cast<size_t>(limit))) {
      opened.unpacked = std::move(*bytes);
    }
  }
  has_bad_payload_ |= opened.is_compressed && opened.unpacked.empty();
  return opened;
}

}  // namespace tracemill::etm
