// Versions 1 to 3. A record is:
//
//   thread (u8 in version 1, else u16)   u32 method | action   u32 time   [u32 wall time]
//
// With two clocks the first is the thread's CPU time. In a streaming file, thread 0 starts a
// packet.
#include <algorithm>

#include "base/byte_reader.h"
#include "base/bytes.h"
#include "readers/art/record_decoder.h"

namespace tracemill::art {
namespace {

enum class Opcode : uint8_t { kMethod = 1, kThread = 2, kKeyText = 3 };

template <typename ThreadField, bool kHasTwoClocks>
class FixedDecoder final : public RecordDecoder {
 public:
  FixedDecoder(Source& source, const Header& header, Declarations* declarations)
      : RecordDecoder(source, header, declarations) {}

  Result<Run> Next() override {
    const size_t size = header().record_size;
    const Bytes bytes = in().Peek(size);
    const auto thread = ReadField<ThreadField>(bytes, 0);
    if (thread == 0 && header().layout == Layout::kStreaming) {
      TM_TRY(TakePacket(bytes));
    } else if (bytes.size() < size) {
      StopAtCut();
    } else if (thread != 0) {
      return TakeRun(thread, bytes.first(std::min(bytes.size(), Run::kMaxSize * size)));
    } else if (AsText(bytes.first(size)).find_first_not_of('\0') == std::string_view::npos) {
      SkipUnreadable(size);  // What a crash leaves of a file that was never written out.
    } else {
      return TakeRun(thread, bytes.first(size));
    }
    return Run{};
  }

 private:
  // Bounds are checked once. ByteReader's check for each field would double the loop's time.
  Run TakeRun(ThreadField thread, Bytes bytes) {
    const size_t size = header().record_size;
    const std::byte* const last = &bytes[bytes.size() - size];
    const std::byte* at = bytes.data();
    Record* out = records().data();
    uint32_t actions = 0;
    for (; at <= last && LoadUnchecked<ThreadField>(at) == thread; at += size) {
      const std::byte* const fields = at + sizeof thread;
      const auto word = LoadUnchecked<uint32_t>(fields);
      if ((word & kActionMask) == kUnused) [[unlikely]] {
        ++found().unused_records;
        continue;
      }
      actions |= word;
      *out++ = {.method = word & ~kActionMask,
                .time = LoadUnchecked<uint32_t>(fields + (kHasTwoClocks ? 8 : 4)),
                .cpu = kHasTwoClocks ? LoadUnchecked<uint32_t>(fields + 4) : 0,
                .is_exit = (word & kActionMask) != kEnter};
    }
    if ((actions & kUnwind) != 0) found().has_unwinds = true;
    in().Skip(static_cast<size_t>(at - bytes.data()));
    return {thread, {records().data(), out}};
  }

  //  u16 0   u8 1   u16 size   method line
  //  u16 0   u8 2   u16 thread   u16 size   name
  //  u16 0   u8 3   u32 size   key text
  Status TakePacket(Bytes head) {
    switch (ReadField<Opcode>(head, 2)) {
      case Opcode::kMethod:
        return TakeMethod(5, ReadField<uint16_t>(head, 3), std::nullopt);
      case Opcode::kThread:
        return TakeThread(7, ReadField<uint16_t>(head, 5), ReadField<uint16_t>(head, 3));
      case Opcode::kKeyText:
        return TakeKeyText(7, ReadField<uint32_t>(head, 3));
    }
    if (head.size() <= 2) {
      StopAtCut();
    } else {
      SkipUnreadable(in().remaining());
    }
    return Ok();
  }
};

}  // namespace

std::unique_ptr<RecordDecoder> CreateFixedDecoder(Source& source, const Header& header,
                                                  Declarations* declarations) {
  if (header.version == 1) {
    return std::make_unique<FixedDecoder<uint8_t, false>>(source, header, declarations);
  }
  if (header.has_two_clocks) {
    return std::make_unique<FixedDecoder<uint16_t, true>>(source, header, declarations);
  }
  return std::make_unique<FixedDecoder<uint16_t, false>>(source, header, declarations);
}

}  // namespace tracemill::art
