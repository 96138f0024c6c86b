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

// A function or trait object type may bind lifetimes: "FG" or "DG", a number in base 62, and "_".
// libiberty counts up to that number even in the parts of a name that it does not print.
bool BindsTooManyLifetimes(std::string_view mangled) {
  for (size_t at = mangled.find('G'); at != std::string_view::npos;
       at = mangled.find('G', at + 1)) {
    const std::string_view rest = mangled.substr(at + 1);
    const size_t digits = rest.find('_');
    if ((mangled[at - 1] == 'F' || mangled[at - 1] == 'D') && digits > 2 &&
        digits != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::optional<std::string> DemangleRust(std::string_view mangled) {
  if (mangled.starts_with("_R") && BindsTooManyLifetimes(mangled)) return std::nullopt;
  std::string plain;
  try {
    if (rust_demangle_callback(std::string(mangled).c_str(), 0, Append, &plain) != 0) return plain;
  } catch (const TooLong&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace tracemill
