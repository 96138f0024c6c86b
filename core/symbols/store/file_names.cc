#include "symbols/store/file_names.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tracemill {
namespace {

// Removes the last part of a path, which may come from Windows, and returns it.
std::string_view TakeLastPart(std::string_view& path) {
  const size_t start = path.find_last_of("/\\") + 1;
  const std::string_view part = path.substr(start);
  path = path.substr(0, start == 0 ? 0 : start - 1);
  return part;
}

}  // namespace

std::string NameKey(std::string_view path) {
  std::string_view name = TakeLastPart(path);
  for (const std::string_view suffix :
       {" (deleted)", ".gz", ".xz", ".zst", ".debug", ".dbg", ".sym", ".unstripped"}) {
    absl::ConsumeSuffix(&name, suffix);
  }
  if (name.starts_with("[kernel.kallsyms]") || name.starts_with("vmlinux-")) return "vmlinux";
  if (name == "[vdso]" || name == "vdso64.so") return "vdso.so";
  const bool is_bracketed = name.starts_with('[') && name.ends_with(']');
  std::string key =
      is_bracketed ? absl::StrCat(name.substr(1, name.size() - 2), ".ko") : std::string(name);
  if (key.ends_with(".ko")) std::ranges::replace(key, '-', '_');
  return key;
}

size_t SharedFolders(std::string_view a, std::string_view b) {
  TakeLastPart(a);
  TakeLastPart(b);
  size_t count = 0;
  while (!a.empty() && !b.empty() && TakeLastPart(a) == TakeLastPart(b)) ++count;
  return count;
}

}  // namespace tracemill
