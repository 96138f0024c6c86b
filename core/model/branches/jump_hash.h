#pragma once

#include <utility>

#include "base/word_hash.h"
#include "model/branches/branch_stream.h"

namespace tracemill {

struct JumpHash {
  size_t operator()(std::pair<ElfAddress, ElfAddress> ends) const {
    return HashWords(Raw(ends.first), Raw(ends.second));
  }
  size_t operator()(const LbrEntry& entry) const {
    return HashWords(Raw(entry.from.address) + (uint64_t{Raw(entry.from.file)} << 32),
                     Raw(entry.to.address) + (uint64_t{Raw(entry.to.file)} << 32));
  }
};

}  // namespace tracemill
