#include "readers/perf/record.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

constexpr uint16_t kMiscNotExecutable = 0x2000;
constexpr uint16_t kMiscExec = 0x2000;
constexpr uint16_t kMiscHasBuildId = 0x4000;
constexpr uint32_t kProtJit = 0x4000;

BuildId ReadMapBuildId(Bytes identity) {
  ByteReader in(identity);
  const size_t size = std::min<size_t>(in.Read<uint8_t>(), BuildId::kSize);
  in.Skip(3);
  return BuildId(in.Take(size));
}

}  // namespace

std::optional<MapRecord> ParseMap(const Record& record) {
  ByteReader in(record.body);
  MapRecord map{.pid = in.Read<int32_t>(),
                .tid = in.Read<int32_t>(),
                .start = in.Read<RuntimeAddress>(),
                .length = in.Read<uint64_t>(),
                .page_offset = in.Read<uint64_t>(),
                .is_kernel = record.mode() == CpuMode::kKernel,
                .is_executable = (record.misc & kMiscNotExecutable) == 0};
  if (record.type == RecordType::kMmap2) {
    const Bytes identity = in.Take(24);
    if ((record.misc & kMiscHasBuildId) != 0) map.build_id = ReadMapBuildId(identity);
    map.is_jit = (in.Read<uint32_t>() & kProtJit) != 0;
    in.Skip(sizeof(uint32_t));
  }
  map.path = in.ReadCString();
  return in.ok() ? std::optional(map) : std::nullopt;
}

std::optional<CommRecord> ParseComm(const Record& record) {
  ByteReader in(record.body);
  const CommRecord comm{.pid = in.Read<int32_t>(),
                        .tid = in.Read<int32_t>(),
                        .name = in.ReadCString(),
                        .is_exec = (record.misc & kMiscExec) != 0};
  return in.ok() ? std::optional(comm) : std::nullopt;
}

std::optional<ForkRecord> ParseFork(const Record& record) {
  ByteReader in(record.body);
  const ForkRecord fork{.pid = in.Read<int32_t>(),
                        .parent_pid = in.Read<int32_t>(),
                        .tid = in.Read<int32_t>(),
                        .parent_tid = in.Read<int32_t>(),
                        .is_synthesized = (record.misc & kMiscExec) != 0};
  return in.ok() ? std::optional(fork) : std::nullopt;
}

}  // namespace tracemill::perf
