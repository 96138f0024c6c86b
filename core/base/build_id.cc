#include "base/build_id.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"

namespace tracemill {

BuildId::BuildId(Bytes bytes) {
  std::copy_n(bytes.begin(), std::min(bytes.size(), kSize), bytes_.begin());
}

BuildId BuildId::FromHex(std::string_view hex) {
  hex = absl::StripPrefix(hex, "0x");
  // Abseil indexes a table with each char, which reads far outside it for one that is not ASCII.
  if (!std::ranges::all_of(hex, absl::ascii_isxdigit)) return {};
  std::string bytes;
  if (!absl::HexStringToBytes(hex, &bytes)) return {};
  return BuildId(AsBytes(bytes));
}

std::string BuildId::Hex() const {
  constexpr std::string_view kZeroGroup = "00000000";
  std::string hex = PaddedHex();
  while (hex.ends_with(kZeroGroup)) hex.resize(hex.size() - kZeroGroup.size());
  return hex;
}

std::string BuildId::PaddedHex() const { return absl::BytesToHexString(AsText(bytes_)); }

}  // namespace tracemill
