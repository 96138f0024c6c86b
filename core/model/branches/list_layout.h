// What surrounds the messages of a branch list.
//
//   chunked:  magic, u32 version, u8 compressed, then any number of {u32 size, message or zstd
//   frame} old:      one message, whose first field is the magic
#pragma once

#include <cstdint>
#include <string_view>

namespace tracemill {

inline constexpr std::string_view kBranchListMagic = "simpleperf:EtmBranchList";
inline constexpr uint32_t kBranchListVersion = 1;

// Well below the 2 GiB at which protobuf fails.
inline constexpr size_t kMaxListMessageSize = size_t{1} << 30;

}  // namespace tracemill
