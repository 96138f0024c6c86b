#pragma once

#include <google/protobuf/io/coded_stream.h>

#include <cstddef>
#include <cstdint>

namespace tracemill {

inline constexpr size_t kMaxVarintSize = 10;

// Returns the end of what it wrote.
[[gnu::always_inline]] inline uint8_t* PutVarint(uint64_t value, uint8_t* at) {
  return google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(value, at);
}

}  // namespace tracemill
