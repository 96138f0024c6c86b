#include "readers/hitrace/profiler/container.h"

#include "base/proto_fields.h"

namespace tracemill::hitrace {
namespace {

constexpr size_t kHeaderSize = 1024;
constexpr size_t kLengthAt = 8;
constexpr size_t kTypeAt = 56;
constexpr size_t kClocksAt = 60;
constexpr size_t kPluginAt = 108;
constexpr size_t kPluginSize = 128;

enum BlockType : uint8_t { kMessages = 0, kHiperf = 1 };
enum EnvelopeField : uint8_t { kPluginName = 1, kData = 3 };

constexpr std::string_view kCopyAgain =
    "Let the profiler finish, and copy the file from the device again.";
constexpr Problem kCutShort{"hiprofiler.cut-short", Severity::kWarning,
                            "the file is cut short or damaged, and was read up to that place",
                            kCopyAgain};
constexpr Problem kDamagedMessage{"hiprofiler.damaged-messages", Severity::kWarning,
                                  "messages are damaged, and were read up to the damage",
                                  kCopyAgain};
constexpr Problem kLargeMessage{"hiprofiler.large-messages", Severity::kWarning,
                                "messages of more than 64 MB were left out", kCopyAgain};

ClockSnapshot ReadClocks(Bytes header) {
  const auto clock = [header](size_t index) {
    return ReadField<uint64_t>(header, kClocksAt + (8 * index));
  };
  return {.boot = clock(0), .real = clock(1), .monotonic = clock(3), .monotonic_raw = clock(5)};
}

}  // namespace

uint64_t ClockSnapshot::Of(std::string_view clock) const {
  if (clock == "boot" || clock == "boottime") return boot;
  if (clock == "realtime") return real;
  if (clock == "mono_raw" || clock == "monotonic_raw") return monotonic_raw;
  // The scheduler's clock, under its three names, also stands still while the device sleeps.
  const bool is_scheduler = clock == "perf" || clock == "local" || clock == "global";
  return is_scheduler || clock == "mono" || clock == "monotonic" ? monotonic : 0;
}

std::optional<PluginData> ContainerWalk::Advance() {
  return message_bytes_left_ > 0 ? ReadMessage() : ReadBlockHeader();
}

std::optional<PluginData> ContainerWalk::ReadBlockHeader() {
  const FileOffset at = cursor_.offset();
  const Bytes header = cursor_.Take(kHeaderSize);
  if (header.size() < kHeaderSize || !AsText(header).starts_with(kProfilerMagic)) {
    diagnostics_.Add(kCutShort, {.count = 0, .at = at});
    cursor_.Skip(cursor_.remaining());
    return std::nullopt;
  }
  const auto type = ReadField<uint32_t>(header, kTypeAt);
  uint64_t size =
      std::max<uint64_t>(ReadField<uint64_t>(header, kLengthAt), kHeaderSize) - kHeaderSize;
  block_plugin_ = ByteReader(header.subspan(kPluginAt, kPluginSize)).ReadCString();
  if (clocks_.boot == 0) clocks_ = ReadClocks(header);

  // The length is filled in last, so a profiler that was killed leaves that of an empty block.
  if (size == 0 && !AsText(cursor_.Peek(kProfilerMagic.size())).starts_with(kProfilerMagic)) {
    size = cursor_.remaining();
  }
  if (size > cursor_.remaining()) diagnostics_.Add(kCutShort, {.count = 0, .at = at});
  size = std::min(size, cursor_.remaining());
  if (type == kMessages) {
    message_bytes_left_ = size;
    return std::nullopt;
  }
  cursor_.Skip(size);
  if (type == kHiperf)
    return PluginData{PluginData::Kind::kPerfData, kHiperfPlugin, at + kHeaderSize, size};
  return PluginData{PluginData::Kind::kOtherFile, block_plugin_, at + kHeaderSize, size};
}

std::optional<PluginData> ContainerWalk::ReadMessage() {
  const FileOffset at = cursor_.offset();
  const auto size = ReadField<uint32_t>(cursor_.Peek(sizeof(uint32_t)), 0);
  if (sizeof size + uint64_t{size} > message_bytes_left_) {
    diagnostics_.Add(kCutShort, {.count = 0, .at = at});
    cursor_.Skip(std::exchange(message_bytes_left_, 0));
    return std::nullopt;
  }
  cursor_.Skip(sizeof size);
  message_bytes_left_ -= sizeof size + uint64_t{size};
  if (size > kMaxMessageSize) {
    diagnostics_.Add(kLargeMessage, {.at = at});
    cursor_.Skip(size);
    return std::nullopt;
  }
  PluginData data{.offset = at, .size = size};
  ProtoFields envelope(cursor_.Take(size));
  while (envelope.Advance()) {
    if (envelope.number() == kPluginName) data.plugin = envelope.text();
    if (envelope.number() != kData) continue;
    data.message = envelope.bytes();
    data.message_offset = cursor_.offset() - envelope.rest().size() - data.message.size();
  }
  if (!envelope.ok()) ReportDamagedMessage(at, diagnostics_);
  return data;
}

void ReportDamagedMessage(FileOffset at, Diagnostics& diagnostics) {
  diagnostics.Add(kDamagedMessage, {.at = at});
}

}  // namespace tracemill::hitrace
