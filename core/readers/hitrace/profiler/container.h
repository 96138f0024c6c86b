// An OHOSPROF file is a run of blocks, each a 1024-byte header and a payload: either messages, each
// with its length before it, or a whole file of one plugin's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/source_cursor.h"

namespace tracemill::hitrace {

inline constexpr std::string_view kProfilerMagic = "OHOSPROF";
inline constexpr std::string_view kHiperfPlugin = "hiperf-plugin";

// Readings of the device's clocks at one moment. All are 0 in old files.
struct ClockSnapshot {
  uint64_t boot = 0;
  uint64_t real = 0;
  uint64_t monotonic = 0;
  uint64_t monotonic_raw = 0;

  // By ftrace's name for a clock, or by perf's. 0 if it is not known.
  uint64_t Of(std::string_view clock) const;
};

struct PluginData {
  enum class Kind : uint8_t { kMessage, kPerfData, kOtherFile };

  Kind kind = Kind::kMessage;
  std::string_view plugin;
  FileOffset offset{};
  uint64_t size = 0;
  Bytes message;  // What a message's envelope holds.
  FileOffset message_offset{};
};

class ContainerWalk {
 public:
  static constexpr size_t kMaxMessageSize = size_t{64} << 20;

  ContainerWalk(Source& source, Diagnostics& diagnostics)
      : cursor_(source), diagnostics_(diagnostics) {}

  bool done() const { return cursor_.empty(); }
  FileOffset offset() const { return cursor_.offset(); }
  const ClockSnapshot& clocks() const { return clocks_; }

  // Reads one header or one message, which need not give data. Valid until the next call.
  std::optional<PluginData> Advance();

 private:
  std::optional<PluginData> ReadBlockHeader();
  std::optional<PluginData> ReadMessage();

  SourceCursor cursor_;
  Diagnostics& diagnostics_;
  uint64_t message_bytes_left_ = 0;  // In the block.
  std::string block_plugin_;
  ClockSnapshot clocks_;
};

void ReportDamagedMessage(FileOffset at, Diagnostics& diagnostics);

}  // namespace tracemill::hitrace
