#pragma once

#include <map>
#include <vector>

#include "base/error.h"
#include "model/context.h"
#include "model/filters/patterns.h"
#include "model/filters/selection.h"
#include "readers/etm/image_code.h"

namespace tracemill::etm {

// Which threads and binaries of some branch data the options keep, and how much of them could be
// followed with the binaries at hand.
class Coverage {
 public:
  // `recorder_pid` is the recording's word for the recorder's own process, or empty.
  static Result<Coverage> Create(Context& context, std::string_view recorder_pid = {});

  bool Keeps(BinaryId binary);
  bool Keeps(ThreadId thread, uint32_t cpu);
  bool KeepsTime(ThreadId thread, Nanoseconds time);

  void AddFollowed(BinaryId binary, uint64_t branches);
  void AddUnreadable(BinaryId binary, uint64_t branches);
  void AddPlaceless(uint64_t branches) { placeless_ = SaturatingAdd(placeless_, branches); }
  // All that walks have counted in it.
  void Add(ImageCode& code);

  // Tells the user the share that was followed, and the binaries that would raise it. Nothing at
  // all is an Empty error.
  Status Report(Summary& summary);

 private:
  Coverage(Context& context, Patterns binaries, Selection selection)
      : context_(&context), binaries_(std::move(binaries)), selection_(std::move(selection)) {}

  std::string_view PathOf(BinaryId binary) const;
  void AddWeight(BinaryId binary, uint64_t branches);
  Failure ExplainNothing(std::span<const std::pair<BinaryId, uint64_t>> wanted) const;

  Context* context_;
  Patterns binaries_;
  Selection selection_;
  std::optional<int32_t> excluded_pid_;
  std::vector<std::optional<bool>> verdicts_;  // By binary.
  bool has_left_out_ = false;

  uint64_t followed_ = 0;
  uint64_t placeless_ = 0;
  std::map<BinaryId, uint64_t> unreadable_;
};

}  // namespace tracemill::etm
