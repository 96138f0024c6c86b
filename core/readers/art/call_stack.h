#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "readers/art/record_decoder.h"

namespace tracemill::art {

// The open calls of one thread. All operations take constant time on average, whatever the depth.
class CallStack {
 public:
  struct Exit {
    enum class Kind : uint8_t {
      kMatched,
      kWithoutEntry,  // Nothing was open: the call began before the trace did.
      kIgnored,       // Calls were open, and none of its method.
    };
    Kind kind;
    size_t skipped = 0;  // Calls above the matched one, whose own exits were lost.
  };

  // Follows entries, and exits of the innermost call. Returns how many records it took. The next,
  // if there is one, is an exit for Resolve.
  size_t FollowPlain(std::span<const Record> records);

  Exit Resolve(uint64_t method);

  size_t depth() const { return indexed_.size() + fresh_count_; }

 private:
  static constexpr uint64_t kBottom = ~uint64_t{0};  // No exit names it.

  void IndexFresh();
  uint64_t PopIndexed();

  // The stack is `indexed_`, then `fresh_` from 1 to `fresh_count_`. A call is counted by its
  // method only once an exit has to search past it, so a sound trace never pays for that.
  std::vector<uint64_t> indexed_;
  absl::flat_hash_map<uint64_t, uint32_t> open_counts_;
  std::vector<uint64_t> fresh_{kBottom};
  size_t fresh_count_ = 0;
};

}  // namespace tracemill::art
