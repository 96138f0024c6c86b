#include "readers/etm/unit.h"

#include "base/byte_reader.h"

namespace tracemill::etm {
namespace {

enum class Magic : uint64_t {
  kEtmV3 = 0x3030'3030'3030'3030,
  kEtmV4 = 0x4040'4040'4040'4040,
  kEte = 0x5050'5050'5050'5050,
};

constexpr uint64_t kWordsInVersion0 = 7;
constexpr uint32_t kTraceIdIsUnused = 1U << 31;
constexpr uint32_t kTracesDataOrConditions = 0x706;  // In TRCCONFIGR.

Unit ParseRegisters(Magic magic, ByteReader in) {
  const auto word = [&in] { return static_cast<uint32_t>(in.Read<uint64_t>()); };
  Unit unit;
  unit.configr = word();
  if (const uint32_t id = word(); (id & kTraceIdIsUnused) == 0) unit.trace_id = id & 0x7f;
  unit.idr0 = word();
  unit.idr1 = word();
  unit.idr2 = word();
  unit.idr8 = word();
  in.Skip(sizeof(uint64_t));  // TRCAUTHSTATUS
  if (magic == Magic::kEte) unit.devarch = word();
  unit.has_system_timestamps = word() == 1;
  return unit;
}

}  // namespace

Result<std::vector<Unit>> ParseUnits(Bytes info, FileOffset at) {
  ByteReader in(info);
  in.Skip(sizeof(uint64_t));
  const auto version = in.Read<uint64_t>();
  const auto count = in.Read<uint32_t>();
  in.Skip(sizeof(uint32_t) + sizeof(uint64_t));

  std::vector<Unit> units;
  while (units.size() < count) {
    const auto magic = in.Read<Magic>();
    if (magic == Magic::kEtmV3) {
      return Fail(
          "this holds ETMv3 or PTM trace, from a 32-bit core; only ETMv4 and ETE are decoded",
          "Decode it with `perf inject --itrace=il --strip`, and convert the result.");
    }
    const auto cpu = in.Read<uint64_t>();
    const uint64_t words = version == 0 ? kWordsInVersion0 : in.Read<uint64_t>();
    const Bytes registers = in.Take(words, sizeof(uint64_t));
    if (!in.ok() || words < kWordsInVersion0 || (magic != Magic::kEtmV4 && magic != Magic::kEte)) {
      return Damaged(at, "the description of a trace unit cannot be read");
    }
    units.push_back(ParseRegisters(magic, ByteReader(registers)));
    units.back().cpu = static_cast<uint32_t>(cpu);
    if ((units.back().configr & kTracesDataOrConditions) != 0) {
      return Fail("this ETM trace includes loads, stores or conditional instructions",
                  "Record with plain instruction trace.");
    }
  }
  if (units.empty()) return Damaged(at, "no trace unit is described");
  return units;
}

}  // namespace tracemill::etm
