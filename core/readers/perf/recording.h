// The container of a perf.data file: all that it says outside its stream of records.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/build_id.h"
#include "base/diagnostics.h"
#include "base/error.h"
#include "base/source.h"
#include "readers/perf/attrs.h"
#include "readers/perf/event_names.h"
#include "readers/perf/file_header.h"
#include "readers/perf/record.h"
#include "symbols/machine.h"

namespace tracemill::perf {

enum class Recorder : uint8_t { kLinuxPerf, kSimpleperf, kHiperf };

class Recording {
 public:
  static constexpr size_t kMaxFeatureSize = size_t{512} << 20;

  // Reads the header, attrs and small features; in pipe mode, the records that stand for them.
  static Result<std::unique_ptr<Recording>> Open(std::shared_ptr<Source> source,
                                                 Diagnostics& diagnostics);

  // Where the records are. In a recording made with --threads, that is without the features.
  Source& source() const { return *records_; }
  Section data() const { return header_.data; }
  Recorder recorder() const { return recorder_; }
  const AttrTable& attrs() const { return attrs_; }
  std::string EventName(const Attr& attr) const;

  // Where a feature lies, if the file has it whole.
  std::optional<Section> FindFeature(Feature feature) const;
  // These are empty for a feature that is absent, or larger than kMaxFeatureSize.
  std::vector<std::byte> ReadFeature(Feature feature) const;
  std::string ReadFeatureString(Feature feature) const;

  // As recorded, such as "aarch64". Old pipes and cut files have none.
  const std::string& architecture() const { return architecture_; }
  Machine machine() const;  // The kernel's.
  const std::vector<std::string>& command() const { return command_; }

  // A value of simpleperf's meta info; empty if there is none.
  std::string_view Meta(std::string_view key) const;

  // From the feature and from the BUILD_ID records so far. An MMAP2 record can carry its own.
  BuildId BuildIdOf(std::string_view path) const;

  // Takes what a record says of the recording as a whole. RecordStream calls it, and a record may
  // be given again.
  void Absorb(const Record& record);

 private:
  Recording(std::shared_ptr<Source> source, const FileHeader& header, Diagnostics& diagnostics)
      : source_(source), records_(std::move(source)), header_(header), diagnostics_(diagnostics) {}

  Status ReadAttrs();
  void ReadFeatureTable();
  Status JoinThreadFiles();
  void ReadPipePrologue();
  void ReadSmallFeatures();
  void IdentifyRecorder();
  void ReadCommand();
  void ReadBuildIds();
  void ReadEventDescriptions();
  void AbsorbAttr(const Record& record);
  void AbsorbBuildId(uint16_t misc, Bytes body);
  void AbsorbTracingData(const Record& record);

  std::shared_ptr<Source> source_;
  std::shared_ptr<Source> records_;
  FileHeader header_;
  Diagnostics& diagnostics_;
  Recorder recorder_ = Recorder::kLinuxPerf;
  AttrTable attrs_;
  FileOffset last_attr_record_{};
  FileOffset features_end_{};
  absl::flat_hash_map<Feature, Section> features_;
  std::string architecture_;
  std::vector<std::string> command_;
  absl::flat_hash_map<std::string, std::string> meta_;
  absl::flat_hash_map<std::string, BuildId> build_ids_;
  TracepointNames tracepoint_names_;
};

}  // namespace tracemill::perf
