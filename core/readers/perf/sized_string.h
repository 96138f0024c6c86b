#pragma once

#include <string_view>

#include "base/byte_reader.h"

namespace tracemill::perf {

// As features keep text: a u32 size, and that many bytes with a NUL after the text.
inline std::string_view ReadSizedString(ByteReader& in) {
  return ByteReader(in.Take(in.Read<uint32_t>())).ReadCString();
}

}  // namespace tracemill::perf
