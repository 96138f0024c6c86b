#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/diagnostics.h"
#include "base/scratch.h"
#include "containers/packed_file.h"

namespace tracemill {

// A symbol file, of which only the head has been read.
struct GivenFile {
  PackedFile packed;                    // A member of an archive is named "ARCHIVE!/MEMBER".
  std::string archive;                  // The name of the one that holds it, if any.
  std::optional<FileOffset> stored_at;  // In that archive, if it can be mapped from there.
  std::vector<std::string> damage;      // What has been found wrong with it.

  const std::string& name() const { return packed.name; }
  std::string_view member_name() const {
    return std::string_view(packed.name).substr(archive.size() + 2);
  }

  // Both tell the user if the file cannot be read, and then give nothing.
  std::shared_ptr<Source> Open(Scratch& scratch, Diagnostics& diagnostics);
  std::string ReadAll(Scratch& scratch, Diagnostics& diagnostics);

  void NoteDamage(std::string_view why, Diagnostics& diagnostics);
  // For each job that uses what an earlier one read.
  void RepeatDamage(Diagnostics& diagnostics) const;
};

// For the files that are held in memory whole: DEX and the text formats.
inline constexpr uint64_t kMaxWholeFileSize = uint64_t{1} << 30;

}  // namespace tracemill
