#include "symbols/demangle.h"

#include "absl/strings/str_cat.h"
#include "symbols/demangle_cxx.h"
#include "symbols/demangle_rust.h"

namespace tracemill {

std::string Demangle(std::string_view name) {
  constexpr std::string_view kLinkerPrefix = "__dl_";
  const bool is_in_linker = name.starts_with(kLinkerPrefix);
  if (is_in_linker) name.remove_prefix(kLinkerPrefix.size());

  const std::string_view mangled = name.substr(0, name.find('@'));
  std::optional<std::string> plain;
  if (mangled.size() <= kMaxMangledSize && (name.starts_with("_Z") || name.starts_with("_R"))) {
    // Rust's older mangling is also valid C++.
    plain = DemangleRust(mangled);
    if (!plain) plain = DemangleCxx(mangled);
  }
  return absl::StrCat(is_in_linker ? "[linker]" : "", plain ? std::string_view(*plain) : mangled,
                      name.substr(mangled.size()));
}

}  // namespace tracemill
