// One record of a perf.data file, and the bodies of those that describe threads and maps.
#pragma once

#include <optional>
#include <string_view>

#include "base/build_id.h"
#include "base/types.h"

namespace tracemill::perf {

enum class RecordType : uint32_t {
  // The kernel's.
  kMmap = 1,
  kLost = 2,
  kComm = 3,
  kExit = 4,
  kFork = 7,
  kSample = 9,
  kMmap2 = 10,
  kAux = 11,
  kItraceStart = 12,
  kLostSamples = 13,
  kSwitch = 14,
  kSwitchCpuWide = 15,
  kKsymbol = 17,
  kAuxOutputHwId = 21,
  kCallchainDeferred = 22,
  // Linux perf's.
  kAttr = 64,
  kTracingData = 66,
  kBuildId = 67,
  kFinishedRound = 68,
  kAuxtraceInfo = 70,
  kAuxtrace = 71,
  kEventUpdate = 78,
  kTimeConv = 79,
  kFeature = 80,
  kCompressed = 81,
  kCompressed2 = 83,
  kLastOfLinuxPerf = 86,
  // simpleperf's.
  kKernelSymbol = 32769,
  kSplit = 32772,
  kSplitEnd = 32773,
  kEventId = 32774,
  kSimpleperfTracingData = 32777,
  kSimpleperfDebug = 32778,
};

constexpr bool IsKernelType(RecordType type) { return type < RecordType::kAttr; }

constexpr bool IsSimpleperfType(RecordType type) {
  return type >= RecordType::kKernelSymbol && type <= RecordType::kSimpleperfDebug;
}

constexpr bool IsKnownType(RecordType type) {
  return (type >= RecordType::kMmap && type <= RecordType::kCallchainDeferred) ||
         (type >= RecordType::kAttr && type <= RecordType::kLastOfLinuxPerf) ||
         IsSimpleperfType(type);
}

enum class CpuMode : uint8_t { kUnknown, kKernel, kUser, kHypervisor, kGuestKernel, kGuestUser };

// Its bytes last until the next record is asked for.
struct Record {
  static constexpr size_t kHeaderSize = 8;

  RecordType type{};
  uint16_t misc = 0;
  Bytes body;           // All that follows the header, with the sample id at its end.
  FileOffset offset{};  // Of the header, or of the compressed record that ended this one.

  CpuMode mode() const { return static_cast<CpuMode>(misc & 7); }
  bool is_switch_out() const { return (misc & 0x2000) != 0; }

  // Where the bytes start that follow an AUXTRACE record. The first u64 of its body counts them;
  // a file that was cut has fewer.
  FileOffset payload_offset() const { return offset + kHeaderSize + body.size(); }
};

// MMAP and MMAP2.
struct MapRecord {
  int32_t pid = 0;
  int32_t tid = 0;
  RuntimeAddress start{};
  uint64_t length = 0;
  uint64_t page_offset = 0;  // In bytes.
  std::string_view path;
  BuildId build_id;
  bool is_kernel = false;
  bool is_executable = true;
  bool is_jit = false;  // simpleperf's: the file's symbols have run-time addresses.
};

struct CommRecord {
  int32_t pid = 0;
  int32_t tid = 0;
  std::string_view name;
  bool is_exec = false;
};

struct ForkRecord {
  int32_t pid = 0;
  int32_t parent_pid = 0;
  int32_t tid = 0;
  int32_t parent_tid = 0;
  bool is_synthesized = false;  // For a process that already ran: its maps follow.
};

// Each gives nothing for a record that is too short.
std::optional<MapRecord> ParseMap(const Record& record);
std::optional<CommRecord> ParseComm(const Record& record);
std::optional<ForkRecord> ParseFork(const Record& record);

}  // namespace tracemill::perf
