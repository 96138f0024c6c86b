#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/types.h"
#include "model/ids.h"

namespace tracemill {

// Every name in the model. What it returns is valid UTF-8, and lasts as long as the table.
// Control characters stay: escaping them is up to each output.
class StringTable {
 public:
  static constexpr size_t kMaxSize = 64 << 10;  // Longer text is cut.

  StringTable() { Intern(""); }
  StringTable(const StringTable&) = delete;
  StringTable& operator=(const StringTable&) = delete;

  StringId Intern(std::string_view text);
  std::string_view operator[](StringId id) const { return texts_[Raw(id)]; }
  uint32_t size() const { return static_cast<uint32_t>(texts_.size()); }

 private:
  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, StringId> ids_;
};

}  // namespace tracemill
