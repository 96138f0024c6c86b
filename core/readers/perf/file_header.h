#pragma once

#include <bitset>

#include "base/error.h"
#include "base/source.h"

namespace tracemill::perf {

enum class Feature : uint8_t {
  kTracingData = 1,
  kBuildId = 2,
  kHostName = 3,
  kOsRelease = 4,
  kVersion = 5,
  kArchitecture = 6,
  kCpuDescription = 8,
  kCommand = 11,
  kEventDescriptions = 12,
  kBranchStack = 15,
  kDirectoryFormat = 24,
  kCompressed = 27,
  kClockData = 29,
  kLastOfLinuxPerf = 34,
  // simpleperf's.
  kFile = 128,
  kMetaInfo = 129,
  kFile2 = 132,
  kEtmBranchList = 133,
  kInitMap = 134,
  // hiperf's.
  kHiperfSymbols = 192,
  kHiperfOffCpu = 195,
  kHiperfStackTable = 197,
  kLastOfHiperf = 198,
};

constexpr bool IsSimpleperfFeature(Feature feature) {
  return feature >= Feature::kFile && feature <= Feature::kInitMap;
}

constexpr bool IsHiperfFeature(Feature feature) { return feature >= Feature::kHiperfSymbols; }

constexpr bool IsKnownFeature(Feature feature) {
  return feature <= Feature::kLastOfLinuxPerf || IsSimpleperfFeature(feature) ||
         (IsHiperfFeature(feature) && feature <= Feature::kLastOfHiperf);
}

struct Section {
  FileOffset offset{};
  uint64_t size = 0;

  FileOffset end() const { return offset + size; }
};

struct FileHeader {
  bool is_pipe = false;
  bool is_unfinished = false;  // The recorder was killed, or the file was cut within its data.
  uint64_t attr_entry_size = 0;
  Section attrs;
  Section data;  // Cut to what the file has.
  std::bitset<256> features;
};

// Also true for the kinds that ReadFileHeader refuses by name.
bool IsPerfData(Bytes head);

Result<FileHeader> ReadFileHeader(Source& source);

}  // namespace tracemill::perf
