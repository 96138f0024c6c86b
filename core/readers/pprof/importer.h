#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "model/profile.h"
#include "readers/pprof/frame_importer.h"
#include "readers/reader.h"

namespace tracemill::pprof {

// Adds a file's samples to the job's profile.
class Importer {
 public:
  // Each takes memory for every stack.
  static constexpr int kMaxSampleTypes = 256;

  Importer(const File& file, const ReaderSetup& setup);

  // Takes an encoded Sample. Returns whether it is sound.
  bool Add(Bytes sample);

  // An Empty error if no sample had any weight.
  Status Finish();

 private:
  void AddMeasures();
  void Describe();
  bool UseThread(Bytes labels);
  size_t SharedSize(std::string_view path) const;
  StackId StackOf(std::string_view path);
  StringId Text(uint64_t index) { return model_.strings.Intern(file_.Text(index)); }

  const File& file_;
  Model& model_;
  Diagnostics& diagnostics_;
  Summary& summary_;
  tracemill::Profile& profile_;
  FrameImporter frames_;
  std::vector<uint32_t> columns_;  // By sample type.

  // Room for one sample's.
  std::string joined_path_;
  std::vector<uint64_t> values_;
  std::vector<FrameId> unshared_;

  // Neighbours mostly share their labels and their outer frames.
  std::string last_labels_;
  std::vector<char> path_room_;
  std::string_view last_path_;  // Packed location ids, innermost first.
  StackId last_stack_{};
  StackId root_{};

  std::vector<uint64_t> leaf_counts_;  // Of samples, by their innermost frame.

  absl::flat_hash_set<std::pair<int32_t, int32_t>> threads_;
  bool has_weight_ = false;
  bool has_other_labels_ = false;
  uint64_t misshapen_ = 0;
};

}  // namespace tracemill::pprof
