#include "readers/perf/java_names.h"

#include "base/text.h"

namespace tracemill::perf {

bool IsCompiledJava(std::string_view path) {
  return path.ends_with(".odex") || path.ends_with(".oat");
}

bool IsDexContainer(std::string_view path) {
  return path.ends_with(".dex") || path.ends_with(".vdex") || path.ends_with(".jar") ||
         path.ends_with(".apk");
}

std::optional<std::string_view> JitCacheName(std::string_view path) {
  if (path.contains("_jit_app_cache:")) return "[JIT app cache]";
  if (path.contains("_jit_zygote_cache:")) return "[JIT zygote cache]";
  if (BaseName(path).starts_with("TemporaryFile")) return "[JIT cache]";
  return std::nullopt;
}

std::string_view PlainMethodName(std::string_view name) {
  if (!name.contains('(')) return name;
  name = name.substr(0, name.find('('));
  return name.substr(name.rfind(' ') + 1);
}

}  // namespace tracemill::perf
