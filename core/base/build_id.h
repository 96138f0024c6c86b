#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>

#include "base/types.h"

namespace tracemill {

// A build ID as recorders keep it: padded with zeros, or cut, to 20 bytes. All zeros is no ID.
class BuildId {
 public:
  static constexpr size_t kSize = 20;

  BuildId() = default;
  explicit BuildId(Bytes bytes);

  // Takes an optional "0x". Text that is not hexadecimal gives no ID.
  static BuildId FromHex(std::string_view hex);

  bool empty() const { return *this == BuildId(); }
  std::string Hex() const;        // Without trailing groups of four zero bytes.
  std::string PaddedHex() const;  // Always 40 digits.

  auto operator<=>(const BuildId&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const BuildId& id) {
    return Hash::combine(std::move(hash), AsText(id.bytes_));
  }

 private:
  std::array<std::byte, kSize> bytes_{};
};

}  // namespace tracemill
