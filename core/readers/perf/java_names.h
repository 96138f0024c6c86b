// What paths and names look like in Android's runtime.
#pragma once

#include <optional>
#include <string_view>

namespace tracemill::perf {

bool IsCompiledJava(std::string_view path);  // Ahead of time.
bool IsDexContainer(std::string_view path);

// For the path of a JIT symbol file, the name that stands for all of its kind: "[JIT app cache]".
std::optional<std::string_view> JitCacheName(std::string_view path);

// "void a.B.c(int)" as "a.B.c".
std::string_view PlainMethodName(std::string_view name);

}  // namespace tracemill::perf
