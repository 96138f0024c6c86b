#include "readers/etm/deformatter.h"

#include <array>
#include <cstring>

#include "base/byte_reader.h"

// In a frame, odd bytes are data. An even byte with bit 0 set is a new trace id; any other is data
// whose bit 0 lies in byte 15. For an id, that bit says that one more byte belongs to the old one.
namespace tracemill::etm {
namespace {

constexpr uint64_t kIdBits = 0x0001'0001'0001'0001;
constexpr uint64_t kBarrier = 0x7fff'ffff'7fff'ffff;

// Moves four bits to bit 0 of the even bytes of a word.
constexpr uint64_t Spread(uint64_t bits) { return bits * 0x2000'4000'8001 & kIdBits; }

}  // namespace

void Deformatter::Unpack(Bytes frames, Receiver& receiver) {
  if (run_.size() < frames.size()) run_.resize(frames.size());
  for (ByteReader in(frames); in.remaining() >= kFrameSize;) {
    const Bytes frame = in.Take(kFrameSize);
    const auto low = ReadField<uint64_t>(frame, 0);
    const auto high = ReadField<uint64_t>(frame, sizeof low);
    if (((low | high) & kIdBits) == 0) [[likely]] {
      const std::array words = {low | Spread(high >> 56 & 15), high | Spread(high >> 60)};
      std::memcpy(&run_[run_size_], words.data(), kFrameSize);
      run_size_ += kFrameSize - 1;
    } else if (low == kBarrier && high == kBarrier) {
      Deliver(receiver);
      id_ = kNoId;
      receiver.OnBarrier();
    } else {
      UnpackMixed(frame, receiver);
    }
  }
  Deliver(receiver);
}

void Deformatter::UnpackMixed(Bytes frame, Receiver& receiver) {
  for (size_t at = 0; at < kFrameSize; at += 2) {
    const std::byte flag = frame.back() >> at / 2 & std::byte{1};
    bool has_next = at + 2 < kFrameSize;
    if ((frame[at] & std::byte{1}) == std::byte{}) {
      run_[run_size_++] = frame[at] | flag;
    } else if (const auto id = std::to_integer<uint8_t>(frame[at] >> 1); id != id_) {
      if (flag != std::byte{} && std::exchange(has_next, false)) run_[run_size_++] = frame[at + 1];
      Deliver(receiver);
      id_ = id;
    }
    if (has_next) run_[run_size_++] = frame[at + 1];
  }
}

void Deformatter::Deliver(Receiver& receiver) {
  if (run_size_ > 0 && id_ != kNoId) receiver.OnBytes(id_, Bytes(run_).first(run_size_));
  run_size_ = 0;
}

}  // namespace tracemill::etm
