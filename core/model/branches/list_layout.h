// The layout of a branch list.
//
//   chunked:  magic, u32 version, u8 compressed, then any number of {u32 size, message or frame}
//   old:      one message, whose first field is the magic
#pragma once

#include <cstdint>
#include <string_view>

namespace tracemill {

inline constexpr std::string_view kBranchListMagic = "simpleperf:EtmBranchList";
inline constexpr uint32_t kBranchListVersion = 1;

// Well below the 2 GiB at which protobuf fails.
inline constexpr size_t kMaxListMessageSize = size_t{1} << 30;

// The fields of its protobuf messages. Those from 1000 on are our own, which simpleperf skips.
namespace list_fields {

struct List {
  enum : uint16_t { kMagic = 1, kEtmBinary, kLbrPart };
};
struct EtmBinary {
  enum : uint16_t { kPath = 1, kBuildId, kStart, kKind, kKernel, kHasFileOffsets = 1000 };
};
struct Kernel {
  enum : uint16_t { kStart = 1, kStartsAtHead = 1000 };
};
struct Start {
  enum : uint16_t { kAddress = 1, kOutcomes };
};
struct Outcomes {
  enum : uint16_t { kBits = 1, kBitCount, kCount };
};

struct LbrPart {
  enum : uint16_t { kSample = 1, kFile };
};
struct LbrFile {
  enum : uint16_t { kPath = 1, kBuildId, kHasFileOffsets = 1000, kKernel };
};
// Files are numbered from 1, and 0 is none.
struct LbrSample {
  enum : uint16_t { kFile = 1, kAddress, kJump };
};
struct Jump {
  enum : uint16_t { kFromFile = 1, kToFile, kFromAddress, kToAddress };
};

}  // namespace list_fields
}  // namespace tracemill
