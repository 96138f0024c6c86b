#include "base/error.h"

#include <cstdio>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace tracemill {

Failure Fail(std::string message, std::string remedy) {
  return Failure(Error{ErrorKind::kInput, std::move(message), std::move(remedy)});
}

Failure Empty(std::string message, std::string remedy) {
  return Failure(Error{ErrorKind::kEmpty, std::move(message), std::move(remedy)});
}

Failure WrongUsage(std::string message, std::string remedy) {
  return Failure(Error{ErrorKind::kUsage, std::move(message), std::move(remedy)});
}

Failure Damaged(FileOffset at, std::string_view what) {
  return Fail(
      absl::StrCat("at 0x", absl::Hex(Raw(at)), ": ", what),
      "The file is damaged. Copy it from the device again, as binary data, or record again.");
}

void CheckFailed(const char* condition, const char* file, int line) {
  (void)std::fputs(absl::StrCat(file, ":", line, ": check failed: ", condition, "\n").c_str(),
                   stderr);
  std::abort();
}

}  // namespace tracemill
