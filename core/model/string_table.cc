#include "model/string_table.h"

#include "base/text.h"

namespace tracemill {

StringId StringTable::Intern(std::string_view text) {
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  if (text.size() > kMaxSize || !IsValidUtf8(text))
    return Intern(CutUtf8(ValidUtf8(text), kMaxSize));
  const StringId id{size()};
  ids_.emplace(texts_.emplace_back(text), id);
  return id;
}

}  // namespace tracemill
