// Versions 4 and 5. A packet is one of:
//
//   u8 0   u32 thread   u16 size    name
//   u8 1   u64 method   u16 size    columns
//   u8 2   u32 thread   u24 count   u32 size   records
//   u8 3   u16 size     key text
//
// A record is LEB128 deltas, which start from 0 in each block:
//
//   method-first:  signed (method | action)     time         [CPU time]
//   time-first:    signed (time << 2 | action)  [CPU time]   [for an entry, signed method]
#include <algorithm>
#include <utility>

#include "base/byte_reader.h"
#include "readers/art/record_decoder.h"

namespace tracemill::art {
namespace {

enum class PacketType : uint8_t { kThread, kMethod, kBlock, kKeyText };

constexpr size_t kBlockHeadSize = 12;
constexpr size_t kLongestRecord = 30;
constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;

class PacketDecoder final : public RecordDecoder {
 public:
  PacketDecoder(Source& source, const Header& header, Declarations* declarations)
      : RecordDecoder(source, header, declarations) {}

  Result<Run> Next() override {
    if (block_.left > 0) return TakeRun();
    TM_TRY(TakePacket());
    return Run{};
  }

 private:
  struct Block {
    uint32_t thread = 0;
    uint32_t left = 0;   // Bytes. The count is no guide: Android 16 writes only its low 16 bits.
    uint64_t word = 0;   // The value that holds the action.
    uint64_t other = 0;  // Whichever of time and method that is not.
    uint64_t cpu = 0;
  };

  Status TakePacket() {
    const Bytes head = in().Peek(kBlockHeadSize);
    const auto type = ReadField<PacketType>(head, 0);
    if (type <= PacketType::kKeyText && has_seen_block_) has_chained_ = true;
    // No thread has the id 0. These are the zeros that a crash leaves of a file's last pages.
    if (head.size() >= kBlockHeadSize && ReadField<uint64_t>(head, 0) == 0) {
      SkipUnreadable(in().remaining());
      return Ok();
    }
    switch (type) {
      case PacketType::kThread:
        return TakeThread(7, ReadField<uint16_t>(head, 5), ReadField<uint32_t>(head, 1));
      case PacketType::kMethod:
        return TakeMethod(11, ReadField<uint16_t>(head, 9), ReadField<uint64_t>(head, 1));
      case PacketType::kBlock:
        return BeginBlock(head);
      case PacketType::kKeyText:
        return TakeKeyText(3, ReadField<uint16_t>(head, 1));
    }
    if (head.size() > 2) return GiveUp(in().remaining());
    StopAtCut();
    return Ok();
  }

  Status BeginBlock(Bytes head) {
    const uint32_t count = ReadField<uint32_t>(head, 4) >> 8;
    const auto size = ReadField<uint32_t>(head, 8);
    if (head.size() < kBlockHeadSize) {
      StopAtCut();
      return Ok();
    }
    if (!has_chained_ && count > size) return GiveUp(in().remaining());
    block_ = {.thread = ReadField<uint32_t>(head, 1), .left = size};
    has_seen_block_ = true;
    in().Skip(kBlockHeadSize);
    if (in().remaining() < size) found().is_cut = true;
    return Ok();
  }

  // Nothing in the header marks the drafts of early 2024, whose packets have other fields.
  Status GiveUp(uint64_t size) {
    if (!has_chained_) {
      return Fail("the method trace's first packets do not follow one another",
                  "It is damaged, or in a draft of version 4 or 5 from before June 2024. Record "
                  "again with the default format.");
    }
    SkipUnreadable(size);
    return Ok();
  }

  Result<Run> TakeRun() {
    Bytes bytes = in().Peek(Run::kMaxSize * kLongestRecord);
    bytes = bytes.first(std::min<size_t>(bytes.size(), block_.left));
    ByteReader payload(bytes);
    size_t count = 0;
    size_t used = 0;
    for (size_t tries = 0; tries < Run::kMaxSize && !payload.empty(); ++tries) {
      const Record record = header().layout == Layout::kMethodFirst ? ReadMethodFirst(payload)
                                                                    : ReadTimeFirst(payload);
      if (!payload.ok()) break;
      used = bytes.size() - payload.remaining();
      const auto action = static_cast<unsigned>(block_.word & kActionMask);
      if (action == kUnwind) found().has_unwinds = true;
      if (action == kUnused) {
        ++found().unused_records;
      } else {
        records()[count++] = record;
      }
    }
    in().Skip(used);
    block_.left -= static_cast<uint32_t>(used);
    if (!payload.ok()) TM_TRY(DropRestOfBlock());
    return Run{block_.thread, records().first(count)};
  }

  Status DropRestOfBlock() {
    const uint32_t left = std::exchange(block_.left, 0);
    if (left <= in().remaining() || in().remaining() >= kLongestRecord) return GiveUp(left);
    StopAtCut();
    return Ok();
  }

  Record ReadMethodFirst(ByteReader& payload) {
    block_.word += static_cast<uint64_t>(payload.ReadSleb());
    block_.other += payload.ReadUleb();
    if (header().has_two_clocks) block_.cpu += payload.ReadUleb();
    return {.method = block_.word & ~uint64_t{kActionMask},
            .time = block_.other,
            .cpu = block_.cpu,
            .is_exit = (block_.word & kActionMask) != kEnter};
  }

  Record ReadTimeFirst(ByteReader& payload) {
    block_.word += static_cast<uint64_t>(payload.ReadSleb());
    if (header().has_two_clocks) block_.cpu += payload.ReadUleb();
    const bool is_exit = (block_.word & kActionMask) != kEnter;
    if (!is_exit) block_.other += static_cast<uint64_t>(payload.ReadSleb());
    return {.method = is_exit ? Record::kUnnamed : block_.other,
            .time = ToNanoseconds(block_.word >> 2),
            .cpu = block_.cpu,
            .is_exit = is_exit};
  }

  // Since the start. The product passes 64 bits after 7 s at 2.5 GHz, so seconds are taken first.
  uint64_t ToNanoseconds(uint64_t counter) const {
    if (header().counter_is_thread_cpu()) return counter;
    const uint64_t ticks = counter - std::min(counter, header().start_counter);
    const uint64_t frequency = header().counter_frequency;
    return (ticks / frequency * kNanosecondsPerSecond) +
           (ticks % frequency * kNanosecondsPerSecond / frequency);
  }

  Block block_;
  bool has_seen_block_ = false;
  bool has_chained_ = false;  // A block has been followed by a packet.
};

}  // namespace

std::unique_ptr<RecordDecoder> CreatePacketDecoder(Source& source, const Header& header,
                                                   Declarations* declarations) {
  return std::make_unique<PacketDecoder>(source, header, declarations);
}

}  // namespace tracemill::art
