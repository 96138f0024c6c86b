#pragma once

#include <map>
#include <memory>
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

  // Null if it was not given.
  BinaryImage* ImageOf(BinaryId binary) { return Load(binary).image.get(); }

  void Walk(const SequenceOwner& owner, std::span<const Sequence> sequences);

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
