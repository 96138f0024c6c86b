#pragma once

#include <algorithm>
#include <string>

#include "base/scratch.h"

namespace tracemill {

class StringStorage final : public Storage {
 public:
  void WriteAt(FileOffset offset, Bytes bytes) override {
    held.resize(std::max<size_t>(held.size(), Raw(offset) + bytes.size()));
    held.replace(Raw(offset), bytes.size(), AsText(bytes));
  }
  size_t ReadAt(FileOffset offset, MutableBytes into) override {
    const std::string_view rest =
        std::string_view(held).substr(std::min<size_t>(held.size(), Raw(offset)), into.size());
    bytes_read += rest.size();
    return MemorySource(AsBytes(rest)).ReadAt({}, into);
  }

  std::string held;
  size_t bytes_read = 0;
};

}  // namespace tracemill
