#pragma once

#include <optional>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "base/proto_cursor.h"
#include "model/pprof/profile.pb.h"

namespace tracemill::pprof {

// A profile has no magic number, so every field of the head must fit.
bool LooksLikeAProfile(Bytes head);

// Reads a file twice, since the tables that samples refer to may come after them.
class File {
 public:
  static constexpr size_t kMaxFieldSize = size_t{16} << 20;

  explicit File(Source& source) : source_(source), cursor_(source) {}

  // The first pass. Called until it is done.
  Work ReadTables();

  // The second. An encoded Sample, which lasts until the next call.
  std::optional<Bytes> NextSample();

  const Profile& tables() const { return tables_; }
  uint64_t sample_count() const { return sample_count_; }
  uint64_t unreadable_count() const { return unreadable_count_; }  // Of table entries.
  std::optional<FileOffset> broken_at() const { return broken_at_; }
  FileOffset offset() const { return cursor_.offset(); }

  // Empty or null for what the file does not have.
  std::string_view Text(uint64_t index) const;
  const Mapping* FindMapping(uint64_t id) const;
  const Location* FindLocation(uint64_t id) const;
  const Function* FindFunction(uint64_t id) const;

 private:
  bool NextField();
  void IndexTables();

  Source& source_;
  ProtoCursor cursor_;
  google::protobuf::Arena arena_;
  Profile& tables_ = *google::protobuf::Arena::CreateMessage<Profile>(&arena_);
  uint64_t sample_count_ = 0;
  uint64_t unreadable_count_ = 0;
  std::optional<FileOffset> broken_at_;
  absl::flat_hash_map<uint64_t, const Mapping*> mappings_;
  absl::flat_hash_map<uint64_t, const Location*> locations_;
  absl::flat_hash_map<uint64_t, const Function*> functions_;
};

}  // namespace tracemill::pprof
