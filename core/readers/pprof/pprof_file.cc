#include "readers/pprof/pprof_file.h"

#include "base/byte_reader.h"
#include "google/protobuf/io/coded_stream.h"

namespace tracemill::pprof {
namespace {

constexpr uint64_t kBytesPerStep = 4 << 20;
constexpr size_t kMaxHeadSize = 20;

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

struct FieldHead {
  uint64_t number = 0;
  uint64_t wire_type = 0;
  uint64_t size = 0;  // Of what follows; a varint is part of the head.
};

std::optional<FieldHead> ReadFieldHead(ByteReader& in) {
  const uint64_t tag = in.ReadUleb();
  FieldHead head{.number = tag >> 3, .wire_type = tag & 7};
  if (head.wire_type == kVarint) {
    in.ReadUleb();
  } else if (head.wire_type == kDelimited) {
    head.size = in.ReadUleb();
  } else if (head.wire_type == kFixed64 || head.wire_type == kFixed32) {
    head.size = head.wire_type == kFixed64 ? 8 : 4;
  } else {
    return std::nullopt;
  }
  return in.ok() && head.number != 0 ? std::optional(head) : std::nullopt;
}

// Whether `message` is whole, with fields from 1 to `last`; those in the mask may be delimited.
bool HasShape(Bytes message, uint64_t last, unsigned delimited) {
  ByteReader in(message);
  while (!in.empty()) {
    const std::optional<FieldHead> head = ReadFieldHead(in);
    if (!head || head->number > last) return false;
    const bool may_be_delimited = (delimited >> head->number & 1) != 0;
    if (head->wire_type != kVarint && !(head->wire_type == kDelimited && may_be_delimited))
      return false;
    in.Skip(head->size);
  }
  return in.ok();
}

template <typename Message>
void IndexById(const google::protobuf::RepeatedPtrField<Message>& messages,
               absl::flat_hash_map<uint64_t, const Message*>& index) {
  for (const Message& message : messages) index.try_emplace(message.id(), &message);
  index.erase(0);
}

template <typename Message>
const Message* Find(const absl::flat_hash_map<uint64_t, const Message*>& index, uint64_t id) {
  const auto found = index.find(id);
  return found == index.end() ? nullptr : found->second;
}

}  // namespace

bool LooksLikeAProfile(Bytes head) {
  constexpr uint64_t kLastField = 15;
  constexpr int kEnoughEntries = 16;
  bool has_type = false;
  int entries = 0;
  ByteReader in(head);
  // Damage after a sound start is for the reader to report.
  while (!in.empty() && entries < kEnoughEntries) {
    const std::optional<FieldHead> field = ReadFieldHead(in);
    if (!in.ok()) break;
    if (!field || field->number > kLastField) return false;
    const Bytes value = in.Take(field->size);
    if (!in.ok()) break;
    const bool is_type = field->number == Profile::kSampleTypesFieldNumber ||
                         field->number == Profile::kPeriodTypeFieldNumber;
    if (is_type || field->number <= Profile::kFunctionsFieldNumber) {
      const bool fits = is_type ? HasShape(value, 2, 0) : HasShape(value, 10, 0b11110);
      if (field->wire_type != kDelimited || !fits) return false;
      has_type |= is_type && !value.empty();
      entries += is_type ? 0 : 1;
    }
  }
  return has_type || entries == kEnoughEntries;
}

Work File::ReadTables() {
  const FileOffset stop = cursor_.offset() + kBytesPerStep;
  while (const std::optional<Field> field = NextField()) {
    if (field->number == Profile::kSamplesFieldNumber) {
      ++sample_count_;
    } else {
      google::protobuf::io::CodedInputStream in(
          reinterpret_cast<const uint8_t*>(field->whole.data()),
          static_cast<int>(field->whole.size()));
      if (!tables_.MergeFromCodedStream(&in)) ++unreadable_count_;
    }
    if (cursor_.offset() > stop) return Work::kMore;
  }
  IndexTables();
  cursor_ = SourceCursor(source_);
  return Work::kDone;
}

const Sample* File::NextSample() {
  while (const std::optional<Field> field = NextField()) {
    if (field->number != Profile::kSamplesFieldNumber) continue;
    if (sample_.ParseFromArray(field->value.data(), static_cast<int>(field->value.size()))) {
      return &sample_;
    }
    ++unreadable_count_;
  }
  return nullptr;
}

std::optional<File::Field> File::NextField() {
  if (cursor_.empty()) return std::nullopt;
  const FileOffset at = cursor_.offset();
  const Bytes ahead = cursor_.Peek(kMaxHeadSize);
  ByteReader in(ahead);
  const std::optional<FieldHead> head = ReadFieldHead(in);
  if (head && head->size <= kMaxFieldSize) {
    const size_t head_size = ahead.size() - in.remaining();
    const Bytes whole = cursor_.Take(head_size + static_cast<size_t>(head->size));
    if (whole.size() == head_size + head->size) {
      return Field{.number = head->number, .whole = whole, .value = whole.subspan(head_size)};
    }
  }
  broken_at_ = at;
  cursor_.Skip(cursor_.remaining());
  return std::nullopt;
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

const Mapping* File::FindMapping(uint64_t id) const { return Find(mappings_, id); }
const Location* File::FindLocation(uint64_t id) const { return Find(locations_, id); }
const Function* File::FindFunction(uint64_t id) const { return Find(functions_, id); }

}  // namespace tracemill::pprof
