#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/sink.h"
#include "model/context.h"
#include "model/profile.h"

namespace tracemill {

// Numbers the ids that are used from 1, in order of first use.
template <typename Id>
class Numbering {
 public:
  uint32_t Of(Id id) {
    if (Raw(id) >= numbers_.size()) [[unlikely]]
      numbers_.resize(Raw(id) + 1);
    uint32_t& number = numbers_[Raw(id)];
    if (number == 0) [[unlikely]] {
      ids_.push_back(id);
      number = static_cast<uint32_t>(ids_.size());
    }
    return number;
  }

  const std::vector<Id>& ids() const { return ids_; }

 private:
  std::vector<uint32_t> numbers_;
  std::vector<Id> ids_;
};

// All of a pprof file but its samples. It holds only what those refer to.
class PprofTables {
 public:
  PprofTables(Context& context, SinkBuffer& out)
      : context_(context), model_(context.model), out_(out) {}

  // The sample types, times and comments.
  void WriteHead(const Profile& profile);

  // For samples.
  uint32_t LocationOf(FrameId frame) { return locations_.Of(frame); }
  std::string EncodeLabels(ThreadId thread);

  // After the samples, until it is done.
  Work WriteTables();

 private:
  struct MappingUse {
    bool has_functions = false;
    bool has_filenames = false;
    bool has_line_numbers = false;
    bool has_inline_frames = false;
  };

  uint32_t Text(StringId text) { return text == StringId::kEmpty ? 0 : texts_.Of(text); }
  uint32_t Text(std::string_view text) { return Text(model_.strings.Intern(text)); }

  MappingId MappingOf(FrameId frame);
  MappingId MainMapping();
  void WriteLocations();
  void WriteFunctions();
  void WriteMappings();
  void WriteStrings();

  Context& context_;
  Model& model_;
  SinkBuffer& out_;
  Numbering<FrameId> locations_;
  Numbering<FunctionId> functions_;
  Numbering<MappingId> mappings_;
  Numbering<StringId> texts_;
  std::vector<MappingUse> mapping_uses_;  // By MappingId.
  size_t comment_count_ = 0;              // They are the first texts.
  size_t locations_written_ = 0;
  size_t functions_written_ = 0;
};

}  // namespace tracemill
