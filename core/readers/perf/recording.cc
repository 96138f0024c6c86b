#include "readers/perf/recording.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "base/cached_source.h"
#include "base/text.h"
#include "readers/perf/map_table.h"
#include "readers/perf/record_scanner.h"
#include "readers/perf/sized_string.h"

namespace tracemill::perf {
namespace {

constexpr size_t kSectionSize = 16;
constexpr size_t kMaxCommandWords = 4096;
constexpr uint16_t kMiscHasBuildIdSize = 0x8000;
constexpr uint64_t kEventUpdateName = 2;

constexpr Problem kUnfinished{
    "perf.unfinished", Severity::kWarning,
    "the recording was not finished or is cut short, so its build IDs and built-in symbols are "
    "lost",
    "Every whole record was read. Stop the recorder with Ctrl-C and wait for it to end."};
constexpr Problem kCutFeatures{
    "perf.cut-features", Severity::kWarning,
    "sections at the end of the file are cut off, so names may be missing", "Copy the file again."};
constexpr Problem kUnknownFeatures{"perf.unknown-features", Severity::kNote,
                                   "sections of unknown kinds were skipped", ""};
constexpr Problem kFeatureTooLarge{"perf.feature-too-large", Severity::kWarning,
                                   "sections over the limit of 512 MiB were skipped", ""};
constexpr Problem kTooManyEvents{
    "perf.too-many-events", Severity::kWarning,
    "events past the limit of 65,536, or of 4,194,304 ids, were left out", "Record fewer events."};

Section SectionAt(Bytes bytes, size_t offset) {
  return {ReadField<FileOffset>(bytes, offset), ReadField<uint64_t>(bytes, offset + 8)};
}

// A source with the bytes from `gap` to `resume` taken out.
class GappedSource final : public Source {
 public:
  GappedSource(const std::shared_ptr<Source>& whole, FileOffset gap, FileOffset resume)
      : before_(whole, {}, Raw(gap)), after_(whole, resume, whole->size()) {}

  uint64_t size() const override { return before_.size() + after_.size(); }

  size_t ReadAt(FileOffset offset, MutableBytes into) override {
    const size_t read = before_.ReadAt(offset, into);
    if (Raw(offset) + read < before_.size()) return read;
    return read + after_.ReadAt(offset + read - before_.size(), into.subspan(read));
  }

 private:
  SliceSource before_;
  SliceSource after_;
};

}  // namespace

Result<std::unique_ptr<Recording>> Recording::Open(std::shared_ptr<Source> source,
                                                   Diagnostics& diagnostics) {
  const FileHeader header = TM_TRY(ReadFileHeader(*source));
  std::unique_ptr<Recording> recording(new Recording(std::move(source), header, diagnostics));
  if (header.is_pipe) {
    recording->ReadPipePrologue();
  } else {
    TM_TRY(recording->ReadAttrs());
    recording->ReadFeatureTable();
    if (header.features[Raw(Feature::kDirectoryFormat)]) TM_TRY(recording->JoinThreadFiles());
  }
  if (recording->attrs_.all().empty()) {
    return Damaged(header.data.offset, "the recording does not say what events it holds");
  }
  recording->ReadSmallFeatures();
  return recording;
}

std::string Recording::EventName(const Attr& attr) const {
  if (!attr.name.empty()) return attr.name;
  std::string name(NameInEventTypeInfo(attr, Meta("event_type_info")));
  if (name.empty()) name = StandardEventName(attr, tracepoint_names_);
  return absl::StrCat(name, name.ends_with(ModeSuffix(attr)) ? "" : ModeSuffix(attr));
}

std::optional<Section> Recording::FindFeature(Feature feature) const {
  const auto found = features_.find(feature);
  return found == features_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::byte> Recording::ReadFeature(Feature feature) const {
  const std::optional<Section> section = FindFeature(feature);
  if (!section) return {};
  if (section->size > kMaxFeatureSize) {
    diagnostics_.Add(kFeatureTooLarge, {.at = section->offset});
    return {};
  }
  return source_->ReadBytes(section->offset, static_cast<size_t>(section->size));
}

std::string Recording::ReadFeatureString(Feature feature) const {
  const std::vector<std::byte> bytes = ReadFeature(feature);
  ByteReader in(bytes);
  return std::string(ReadSizedString(in));
}

Machine Recording::machine() const {
  const std::string_view name = architecture_;
  if (name == "x86_64") return Machine::kX8664;
  if (name == "x86" || name == "x86_32" || name.ends_with("86")) return Machine::kX86;
  // A 32-bit recorder on a 64-bit kernel is told "armv8l".
  if (name == "aarch64" || name == "arm64") return Machine::kArm64;
  if (name.starts_with("arm") && name != "armv8l") return Machine::kArm;
  if (name.starts_with("riscv")) return Machine::kRiscv;
  // Recorders ask for all of a machine's registers.
  for (const Attr& attr : attrs_.all()) {
    if ((attr.user_register_mask | 0xf000) == 0xffffff) return Machine::kX8664;
    if ((attr.user_register_mask >> 32 & 1) != 0) return Machine::kArm64;
    if (attr.user_register_mask == 0xffff) return Machine::kArm;
  }
  return Machine::kOther;
}

std::string_view Recording::Meta(std::string_view key) const {
  const auto found = meta_.find(key);
  return found == meta_.end() ? std::string_view() : found->second;
}

BuildId Recording::BuildIdOf(std::string_view path) const {
  const auto found = build_ids_.find(path);
  return found == build_ids_.end() ? BuildId() : found->second;
}

void Recording::Absorb(const Record& record) {
  ByteReader in(record.body);
  switch (record.type) {
    case RecordType::kAttr:
      AbsorbAttr(record);
      break;
    case RecordType::kBuildId:
      AbsorbBuildId(record.misc, record.body);
      break;
    case RecordType::kTracingData:
    case RecordType::kSimpleperfTracingData:
      AbsorbTracingData(record);
      break;
    case RecordType::kEventUpdate: {
      const bool is_name = in.Read<uint64_t>() == kEventUpdateName;
      Attr* const attr = attrs_.Find(in.Read<uint64_t>());
      if (is_name && attr != nullptr) attr->name = in.ReadCString();
      break;
    }
    case RecordType::kEventId:
      for (ByteReader pairs(in.Take(in.Read<uint64_t>(), 2 * sizeof(uint64_t))); !pairs.empty();) {
        const auto index = pairs.Read<uint64_t>();
        attrs_.AddId(index, pairs.Read<uint64_t>());
      }
      break;
    default:
      break;
  }
}

Status Recording::ReadAttrs() {
  const auto entry_size = static_cast<size_t>(header_.attr_entry_size);
  CachedSource source(source_);
  for (uint64_t index = 0; index < header_.attrs.size / entry_size; ++index) {
    const FileOffset at = header_.attrs.offset + index * entry_size;
    const std::vector<std::byte> entry = source.ReadBytes(at, entry_size);
    if (entry.size() < entry_size) return Damaged(at, "the file ends within its list of events");
    const Section ids = SectionAt(entry, entry_size - kSectionSize);
    const auto ids_size =
        static_cast<size_t>(std::min<uint64_t>(ids.size, (AttrTable::kMaxIds + 1) * 8));
    if (!attrs_.Add(Attr::Parse(Bytes(entry).first(entry_size - kSectionSize)),
                    source.ReadBytes(ids.offset, ids_size))) {
      diagnostics_.Add(kTooManyEvents, {.count = 0, .at = at});
      break;
    }
  }
  return Ok();
}

void Recording::ReadFeatureTable() {
  if (header_.is_unfinished) {
    diagnostics_.Add(kUnfinished, {.count = 0});
    return;
  }
  const std::vector<std::byte> table =
      source_->ReadBytes(header_.data.end(), header_.features.count() * kSectionSize);
  size_t place = 0;
  for (size_t bit = 0; bit < header_.features.size(); ++bit) {
    if (!header_.features[bit]) continue;
    const Section section = SectionAt(table, place);
    place += kSectionSize;
    features_end_ = std::max(features_end_, section.end());
    if (place > table.size() || source_->Available(section.offset, section.size) < section.size) {
      diagnostics_.Add(kCutFeatures);
    } else if (const auto feature = static_cast<Feature>(bit); IsKnownFeature(feature)) {
      features_[feature] = section;
    } else {
      diagnostics_.Add(kUnknownFeatures, {.at = section.offset});
    }
  }
}

// `perf record --threads` writes a folder: `data`, which is a perf.data with no samples, and bare
// records in `data.0` and so on. Here they come as one file, in that order.
Status Recording::JoinThreadFiles() {
  if (header_.is_unfinished) return Ok();
  const uint64_t size = source_->Available(features_end_, source_->size());
  if (size == 0 || features_end_ < header_.data.end()) {
    return Fail(
        "this is the head of a recording made with --threads, whose samples are in other files",
        "Give the command its folder, or join the files: `cat perf.data/data* > all.data`.");
  }
  records_ = std::make_shared<GappedSource>(source_, header_.data.end(), features_end_);
  header_.data.size += size;
  return Ok();
}

// The attrs and features come before the kernel's first record.
void Recording::ReadPipePrologue() {
  constexpr uint64_t kMaxPrologue = uint64_t{64} << 20;
  Diagnostics reported_later;
  RecordScanner scanner(*source_, {header_.data.offset, std::min(header_.data.size, kMaxPrologue)},
                        reported_later, size_t{64} << 10);
  for (Record record; !scanner.done();) {
    if (!scanner.Next(record)) continue;
    if (IsKernelType(record.type)) break;
    Absorb(record);
    if (record.type != RecordType::kFeature || record.body.size() <= sizeof(uint64_t)) continue;
    const uint64_t size = record.body.size() - sizeof(uint64_t);
    const auto number = ReadField<uint64_t>(record.body, 0);
    if (number <= Raw(Feature::kLastOfLinuxPerf)) {
      features_[static_cast<Feature>(number)] = {record.payload_offset() - size, size};
    } else {
      diagnostics_.Add(kUnknownFeatures, {.at = record.offset});
    }
  }
}

void Recording::ReadSmallFeatures() {
  IdentifyRecorder();
  architecture_ = ReadFeatureString(Feature::kArchitecture);
  ReadCommand();
  ReadBuildIds();
  ReadEventDescriptions();
  ReadTracepointNames(ReadFeature(Feature::kTracingData), tracepoint_names_);
  const std::vector<std::byte> meta = ReadFeature(Feature::kMetaInfo);
  for (ByteReader in(meta); !in.empty();) {
    const std::string_view key = in.ReadCString();
    meta_[key] = in.ReadCString();
  }
}

void Recording::IdentifyRecorder() {
  for (size_t bit = 0; bit < header_.features.size(); ++bit) {
    if (!header_.features[bit]) continue;
    if (IsSimpleperfFeature(static_cast<Feature>(bit))) recorder_ = Recorder::kSimpleperf;
    if (IsHiperfFeature(static_cast<Feature>(bit))) recorder_ = Recorder::kHiperf;
  }
}

void Recording::ReadCommand() {
  const std::vector<std::byte> bytes = ReadFeature(Feature::kCommand);
  ByteReader in(bytes);
  const size_t words = recorder_ == Recorder::kHiperf ? 1 : in.Read<uint32_t>();
  while (command_.size() < std::min(words, kMaxCommandWords) && !in.empty()) {
    command_.emplace_back(ReadSizedString(in));
  }
  // Its first versions wrote no feature of their own.
  if (!command_.empty() && command_.front().ends_with("simpleperf")) {
    recorder_ = Recorder::kSimpleperf;
  }
}

void Recording::ReadBuildIds() {
  const std::vector<std::byte> bytes = ReadFeature(Feature::kBuildId);
  for (ByteReader in(bytes); !in.empty();) {
    in.Skip(sizeof(RecordType));
    const auto misc = in.Read<uint16_t>();
    const uint64_t size = in.Read<uint16_t>();
    AbsorbBuildId(misc, in.Take(size - Record::kHeaderSize));
  }
}

void Recording::ReadEventDescriptions() {
  const std::vector<std::byte> bytes = ReadFeature(Feature::kEventDescriptions);
  ByteReader in(bytes);
  const auto count = in.Read<uint32_t>();
  const auto attr_size = in.Read<uint32_t>();
  for (size_t index = 0; index < count && in.ok(); ++index) {
    in.Skip(attr_size);
    const auto id_count = in.Read<uint32_t>();
    const std::string_view name = ReadSizedString(in);
    Attr* attr = attrs_.Find(ReadField<uint64_t>(in.Take(id_count, sizeof(uint64_t)), 0));
    if (attr == nullptr && index < attrs_.all().size()) attr = &attrs_.all()[index];
    if (attr != nullptr && attr->name.empty()) attr->name = name;
  }
}

void Recording::AbsorbAttr(const Record& record) {
  if (!header_.is_pipe || record.offset <= last_attr_record_) return;
  last_attr_record_ = record.offset;
  ByteReader in(record.body);
  const Attr attr = Attr::Parse(in.Take(ReadField<uint32_t>(record.body, 4)));
  if (in.ok() && !attrs_.Add(attr, in.rest())) {
    diagnostics_.Add(kTooManyEvents, {.count = 0, .at = record.offset});
  }
}

void Recording::AbsorbBuildId(uint16_t misc, Bytes body) {
  const auto mode = Record{.misc = misc}.mode();
  if (mode == CpuMode::kGuestKernel || mode == CpuMode::kGuestUser) return;
  ByteReader in(body);
  in.Skip(sizeof(int32_t));
  Bytes id = in.Take(BuildId::kSize);
  const size_t size = in.Read<uint32_t>() & 0xff;
  if ((misc & kMiscHasBuildIdSize) != 0) id = id.first(std::min(size, id.size()));
  const std::string_view path = in.ReadCString();
  if (!in.ok()) return;
  build_ids_[path] = BuildId(id);
  // Linux perf lists the kernel under the path of its vmlinux, if it found one.
  if (mode == CpuMode::kKernel && BaseName(path).starts_with("vmlinux")) {
    build_ids_.try_emplace(kKernelPath, id);
  }
}

void Recording::AbsorbTracingData(const Record& record) {
  ByteReader in(record.body);
  const auto size = in.Read<uint32_t>();
  if (record.body.size() > sizeof(uint64_t)) {
    ReadTracepointNames(in.rest(), tracepoint_names_);
  } else if (header_.is_pipe && tracepoint_names_.empty() &&
             size <= RecordScanner::kMaxRecordSize) {
    ReadTracepointNames(source_->ReadBytes(record.payload_offset(), size), tracepoint_names_);
  }
}

}  // namespace tracemill::perf
