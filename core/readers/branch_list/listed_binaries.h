#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "model/branches/branch_stream.h"
#include "readers/etm/coverage.h"
#include "readers/etm/image_code.h"
#include "readers/reader.h"

namespace tracemill {

// The binaries that a branch list names, and the counts that its ETM sequences give in them.
class ListedBinaries {
 public:
  ListedBinaries(const ReaderSetup& setup, etm::Coverage& coverage)
      : setup_(setup), coverage_(coverage) {}

  // Turns the addresses that the list has for a file into those of its binary.
  struct Placed {
    BinaryImage* image = nullptr;  // Null if it was not given.
    etm::ImageCode* code = nullptr;
    bool has_file_offsets = false;
    std::optional<uint64_t> slide;  // Nothing without an image, or if it cannot be told.

    std::optional<ElfAddress> AddressOf(uint64_t listed) const {
      if (!slide) return std::nullopt;
      return has_file_offsets ? image->AddressAt(FileOffset{listed}) : ElfAddress{listed - *slide};
    }
  };

  Placed Place(const ListedFile& file);
  // The sequences have one address.
  void Walk(const Placed& file, std::span<const Sequence> sequences);

  // Gives the counts to the sink, if there is one, and to the coverage.
  void Finish();

 private:
  struct Loaded {
    std::unique_ptr<BinaryImage> image;
    std::unique_ptr<etm::ImageCode> code;
  };

  Loaded& Load(BinaryId binary);
  void Walk(etm::BasicBlock& first, const Sequence& sequence);

  const ReaderSetup& setup_;
  etm::Coverage& coverage_;
  std::map<BinaryId, Loaded> loaded_;
};

}  // namespace tracemill
