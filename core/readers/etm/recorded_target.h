#pragma once

#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "readers/etm/coverage.h"
#include "readers/etm/image_code.h"
#include "readers/etm/target.h"
#include "readers/etm/thread_history.h"
#include "readers/perf/binary_table.h"

namespace tracemill::etm {

// The map that holds an address of a process or of the kernel; null if there is none.
const perf::Map* FindMap(const perf::MapTable* user, const perf::TaskTable& tasks,
                         RuntimeAddress address);

// What a branch list calls a place, also where its binary was not given.
ListedFile ListedFileOf(const perf::CodePlace& place, const perf::Map& map);
ElfAddress ListedAddress(const perf::CodePlace& place, const perf::Map& map, RuntimeAddress address,
                         Diagnostics& diagnostics);

// The traced machine, as a recording and the user's binaries show it.
class RecordedTarget final : public Target {
 public:
  struct Setup {
    Model& model;
    const perf::TaskTable& tasks;
    const ThreadHistory& history;
    perf::BinaryTable& binaries;
    Coverage& coverage;
    bool wants_names;
  };

  explicit RecordedTarget(const Setup& setup) : setup_(setup) {}

  TracedThread FindThread(int32_t tid, const Origin& origin) override;
  Place Locate(const TracedThread& thread, RuntimeAddress address) override;

  // In order of first sight.
  const std::vector<std::unique_ptr<ImageCode>>& codes() const { return codes_; }

 private:
  // `file` is null for addresses in no map.
  BlockCache& CacheOf(const perf::CodeFile* file, bool is_kernel);

  Setup setup_;
  std::vector<std::unique_ptr<ImageCode>> codes_;
  absl::flat_hash_map<std::pair<const perf::CodeFile*, bool>, BlockCache*> caches_;
};

}  // namespace tracemill::etm
