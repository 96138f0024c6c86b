#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "model/profile.h"
#include "readers/pprof/pprof_file.h"
#include "readers/reader.h"

namespace tracemill::pprof {

// Adds a file's samples to the job's profile.
class Importer {
 public:
  // Each takes memory for every stack.
  static constexpr int kMaxSampleTypes = 256;

  Importer(const File& file, const ReaderSetup& setup);

  void Add(const Sample& sample);

  // An Empty error if no sample had any weight.
  Status Finish();

 private:
  void AddMeasures();
  void Describe();
  ThreadId ThreadOf(const Sample& sample);
  ThreadId MakeThread(const Sample& sample);
  FrameId FrameOf(uint64_t location_id);
  FrameId MakeFrame(const Location& location);
  BinaryId BinaryOf(const Mapping* mapping);
  StringId Text(uint64_t index) { return model_.strings.Intern(file_.Text(index)); }

  const File& file_;
  Model& model_;
  Diagnostics& diagnostics_;
  Summary& summary_;
  tracemill::Profile& profile_;
  std::vector<size_t> columns_;  // By sample type.
  std::vector<FrameId> frames_;  // By location id, where those are dense.
  absl::flat_hash_map<uint64_t, FrameId> sparse_frames_;

  // Neighbours mostly share their labels and their outer frames.
  std::vector<uint64_t> labels_;
  std::vector<uint64_t> last_labels_;
  ThreadId last_thread_{};
  std::vector<uint64_t> last_path_;   // Outermost first.
  std::vector<StackId> last_stacks_;  // The root, then one for each of those.

  absl::flat_hash_set<std::pair<int32_t, int32_t>> threads_;
  bool has_weight_ = false;
  bool has_other_labels_ = false;
  uint64_t misshapen_ = 0;
  uint64_t undefined_ = 0;
};

}  // namespace tracemill::pprof
