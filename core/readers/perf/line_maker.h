#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "model/model.h"
#include "symbols/source_line.h"

namespace tracemill {
class ProguardMapping;
}

namespace tracemill::perf {

using Lines = decltype(Frame::lines);

// For a file whose frames have addresses of its own, or no map.
MappingId WholeMapping(Model& model, BinaryId binary);

// Puts symbols and debug info into the model as functions, demangling each name once.
class LineMaker {
 public:
  explicit LineMaker(Model& model) : model_(model) {}

  // `symbol`, if it is not empty, names the last of `source`, or stands alone. With `source`, its
  // text must stay in place as long as this lasts.
  Lines Native(BinaryId binary, std::string_view symbol, std::span<const SourceLine> source);

  // A Java method, under its original name if `mapping`, which may be null, has it.
  Lines Java(BinaryId binary, std::string_view symbol, const ProguardMapping* mapping);

 private:
  // Where the texts lie stands for them: hashing them anew for each address costs more than the
  // debug info does.
  using Origin = std::tuple<const void*, size_t, const void*, uint32_t>;

  Line LineOf(BinaryId binary, std::string_view symbol, const SourceLine& source);
  FunctionId FunctionOf(BinaryId binary, std::string_view symbol, const SourceLine& source);

  Model& model_;
  absl::flat_hash_map<StringId, StringId> demangled_;
  absl::flat_hash_map<std::pair<BinaryId, Origin>, FunctionId> functions_;
};

}  // namespace tracemill::perf
