#include "readers/art/limits.h"

#include "absl/strings/str_cat.h"

namespace tracemill::art {

Failure Exceeds(const Limit& limit) {
  return Fail(
      absl::StrCat("the method trace has more than the limit of ", limit.value, " ", limit.unit),
      "The file is probably damaged. Copy it again with `adb pull`, or record again.");
}

}  // namespace tracemill::art
