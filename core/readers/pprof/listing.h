#pragma once

#include <string>

#include "base/sink.h"
#include "readers/pprof/pprof_file.h"

namespace tracemill::pprof {

// Prints a file in the layout of `pprof_proto_generator.py --show`, which spells out each location
// wherever it is used.
class Listing {
 public:
  Listing(const File& file, Sink& sink);

  // Takes an encoded Sample. Returns whether it is sound.
  bool Add(Bytes encoded);
  void Finish();

  uint64_t size() const { return size_; }

 private:
  template <typename... Parts>
  void Print(size_t depth, const Parts&... parts);

  std::string Text(uint64_t index) const;
  std::string Describe(const ValueType& type) const;
  void PrintMapping(size_t depth, const Mapping* mapping);
  void PrintLocation(size_t depth, const Location* location);
  void PrintFunction(size_t depth, const Function* function);

  const File& file_;
  SinkBuffer out_;
  uint64_t size_ = 0;
  uint64_t sample_number_ = 0;
  std::string line_;
};

}  // namespace tracemill::pprof
