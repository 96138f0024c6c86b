#include "symbols/demangle_rust.h"

#include <rust_demangle.h>

#include "symbols/demangle.h"

namespace tracemill {
namespace {

// Back references let a short name print without end, and libiberty's callback cannot stop it but
// by throwing.
struct TooLong {};

void Append(const char* text, size_t size, void* opaque) {
  auto& plain = *static_cast<std::string*>(opaque);
  if (plain.size() + size > kMaxDemangledSize) throw TooLong();
  plain.append(text, size);
}

std::optional<std::string> Run(const std::string& mangled) {
  std::string plain;
  try {
    if (rust_demangle_callback(mangled.c_str(), 0, Append, &plain) != 0) return plain;
  } catch (const TooLong&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// A function or trait object type may bind lifetimes: "FG" or "DG", a number in base 62, and "_".
// libiberty counts up to that number even in the parts of a name that it does not print. This
// spoils all that reads as a long one. The name stays valid if they were only parts of words or
// hashes.
std::string WithoutLongBinders(std::string name) {
  for (size_t at = name.find('G', 1); at != std::string::npos; at = name.find('G', at + 1)) {
    const bool is_short = std::string_view(name).substr(at + 1, 3).contains('_');
    if ((name[at - 1] == 'F' || name[at - 1] == 'D') && !is_short) name[at] = 'H';
  }
  return name;
}

}  // namespace

std::optional<std::string> DemangleRust(std::string_view mangled) {
  const std::string name(mangled);
  if (name.starts_with("_R")) {
    const std::string probe = WithoutLongBinders(name);
    if (probe != name && !Run(probe)) return std::nullopt;
  }
  return Run(name);
}

}  // namespace tracemill
