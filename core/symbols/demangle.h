#pragma once

#include <string>
#include <string_view>

namespace tracemill {

// A name past one of these limits stays mangled.
inline constexpr size_t kMaxMangledSize = 16 << 10;
inline constexpr size_t kMaxDemangledSize = 64 << 10;
inline constexpr int kMaxMangledDepth = 256;

// The name as people read it: C++ with parameters, Rust without its hash, "[linker]" for a leading
// "__dl_". A trailing "@plt" is kept. Any other name comes back as it is.
std::string Demangle(std::string_view name);

}  // namespace tracemill
