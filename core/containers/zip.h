#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "base/error.h"
#include "containers/packed_file.h"

namespace tracemill {

inline constexpr uint64_t kMaxZipMembers = 500'000;

struct ZipMember {
  PackedFile file;           // Named by its path within the archive.
  FileOffset data_offset{};  // In the archive. Android maps stored libraries from there.
  uint64_t unpacked_size = 0;
};

bool IsZip(Bytes head);

// The files of an archive, whose `content` is `packed` with its wrappings off. Members that cannot
// be read, such as encrypted ones, are counted.
Result<std::vector<ZipMember>> ListZip(const PackedFile& packed,
                                       const std::shared_ptr<Source>& content,
                                       Diagnostics& diagnostics);

}  // namespace tracemill
