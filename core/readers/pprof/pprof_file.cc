#include "readers/pprof/pprof_file.h"

#include "base/proto_fields.h"
#include "google/protobuf/io/coded_stream.h"

namespace tracemill::pprof {
namespace {

constexpr uint64_t kBytesPerStep = 4 << 20;

// Whether `message` is whole, with fields from 1 to `last`; those in the mask may be delimited.
bool HasShape(Bytes message, uint64_t last, unsigned delimited) {
  ProtoFields in(message);
  while (in.Advance()) {
    if (in.number() == 0 || in.number() > last) return false;
    const bool may_be_delimited = (delimited >> in.number() & 1) != 0;
    if (in.type() != ProtoHead::kVarint &&
        !(in.type() == ProtoHead::kDelimited && may_be_delimited))
      return false;
  }
  return in.ok();
}

template <typename Message>
using Table = google::protobuf::RepeatedPtrField<Message>;

// Most files number their entries from 1, in order. Only the others go into the index.
template <typename Message>
void IndexById(const Table<Message>& messages,
               absl::flat_hash_map<uint64_t, const Message*>& index) {
  uint64_t place = 0;
  for (const Message& message : messages) {
    if (message.id() != ++place) index.try_emplace(message.id(), &message);
  }
  index.erase(0);
}

template <typename Message>
const Message* Find(const Table<Message>& messages,
                    const absl::flat_hash_map<uint64_t, const Message*>& index, uint64_t id) {
  if (id - 1 < static_cast<uint64_t>(messages.size()) &&
      messages[static_cast<int>(id - 1)].id() == id) {
    return &messages[static_cast<int>(id - 1)];
  }
  const auto found = index.find(id);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

bool LooksLikeAProfile(Bytes head) {
  constexpr uint64_t kLastField = 15;
  constexpr int kEnoughEntries = 16;
  bool has_type = false;
  int entries = 0;
  // Damage after a sound start is for the reader to report.
  ProtoFields in(head);
  while (entries < kEnoughEntries && in.Advance()) {
    if (in.number() == 0 || in.number() > kLastField) return false;
    const bool is_type = in.number() == Profile::kSampleTypesFieldNumber ||
                         in.number() == Profile::kPeriodTypeFieldNumber;
    if (is_type || in.number() <= Profile::kFunctionsFieldNumber) {
      const bool fits = is_type ? HasShape(in.bytes(), 2, 0) : HasShape(in.bytes(), 10, 0b11110);
      if (in.type() != ProtoHead::kDelimited || !fits) return false;
      has_type |= is_type && !in.bytes().empty();
      entries += is_type ? 0 : 1;
    }
  }
  if (!in.ok() && !in.has_known_type()) return false;
  return has_type || entries == kEnoughEntries;
}

Work File::ReadTables() {
  const FileOffset stop = cursor_.offset() + kBytesPerStep;
  while (NextField()) {
    if (cursor_.number() == Profile::kSamplesFieldNumber) {
      ++sample_count_;
    } else {
      const Bytes field = cursor_.ReadWhole();
      google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(field.data()),
                                                static_cast<int>(field.size()));
      if (!tables_.MergeFromCodedStream(&in)) ++unreadable_count_;
    }
    if (cursor_.offset() > stop) return Work::kMore;
  }
  IndexTables();
  cursor_ = ProtoCursor(source_);
  return Work::kDone;
}

std::optional<Bytes> File::NextSample() {
  while (NextField()) {
    if (cursor_.number() == Profile::kSamplesFieldNumber) return cursor_.ReadBytes();
  }
  return std::nullopt;
}

bool File::NextField() {
  const bool has_field = cursor_.Advance();
  if (has_field && cursor_.number() != 0 && cursor_.size() <= kMaxFieldSize) return true;
  if (has_field || !cursor_.ok()) broken_at_ = cursor_.offset();
  return false;
}

void File::IndexTables() {
  IndexById(tables_.mappings(), mappings_);
  IndexById(tables_.locations(), locations_);
  IndexById(tables_.functions(), functions_);
}

std::string_view File::Text(uint64_t index) const {
  if (index >= static_cast<uint64_t>(tables_.strings_size())) return {};
  return tables_.strings(static_cast<int>(index));
}

const Mapping* File::FindMapping(uint64_t id) const {
  return Find(tables_.mappings(), mappings_, id);
}
const Location* File::FindLocation(uint64_t id) const {
  return Find(tables_.locations(), locations_, id);
}
const Function* File::FindFunction(uint64_t id) const {
  return Find(tables_.functions(), functions_, id);
}

}  // namespace tracemill::pprof
