#include "readers/pprof/importer.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/proto_fields.h"
#include "base/put_varint.h"
#include "base/scan.h"

namespace tracemill::pprof {
namespace {

constexpr Problem kMisshapen{
    .id = "pprof.wrong-value-count",
    .severity = Severity::kWarning,
    .text = "samples were left out, since they do not have one value for each sample type"};
constexpr Problem kUndefined{
    .id = "pprof.undefined",
    .severity = Severity::kWarning,
    .text = "locations or functions are used but not defined, and show as unknown"};
constexpr Problem kOtherLabels{.id = "pprof.other-labels",
                               .severity = Severity::kNote,
                               .text = "labels other than thread, pid and tid are not carried over",
                               .remedy = "`tracemill dump` prints them."};

// Whether another byte of the same varint follows this one.
bool Continues(char byte) { return static_cast<uint8_t>(byte) >= 0x80; }

// Adds a field's location ids to the packed ones. Most samples have them packed in one field.
std::string_view Extend(std::string_view path, const ProtoFields& field, std::string& buffer) {
  if (path.empty() && field.type() == ProtoHead::kDelimited) return field.text();
  if (path.data() != buffer.data()) buffer = path;
  if (field.type() == ProtoHead::kDelimited) return buffer += field.text();
  std::array<uint8_t, kMaxVarintSize> id{};
  return buffer.append(id.data(), PutVarint(field.value(), id.data()));
}

}  // namespace

Importer::Importer(const File& file, const ReaderSetup& setup)
    : file_(file),
      model_(setup.context.model),
      diagnostics_(setup.context.diagnostics),
      summary_(setup.summary),
      profile_(*setup.out.profile),
      frames_(file, setup.context) {
  AddMeasures();
  Describe();
}

void Importer::AddMeasures() {
  const Profile& tables = file_.tables();
  const bool is_first = profile_.measures.empty();
  std::optional<size_t> named_default;
  for (const ValueType& type : tables.sample_types()) {
    std::string name(model_.strings[Text(type.type_text())]);
    const std::string_view unit = model_.strings[Text(type.unit_text())];
    // Two columns of one name are not to be added up.
    if (std::ranges::contains(columns_, profile_.MeasureNamed(name, unit))) {
      absl::StrAppend(&name, "_", columns_.size());
    }
    columns_.push_back(static_cast<uint32_t>(profile_.MeasureNamed(name, unit)));
    if (name == file_.Text(tables.default_sample_type_text())) named_default = columns_.back();
  }
  if (is_first) profile_.default_measure = named_default.value_or(columns_.back());
}

void Importer::Describe() {
  const Profile& tables = file_.tables();
  if (tables.time_nanos() > 0) summary_.unix_time = static_cast<Nanoseconds>(tables.time_nanos());
  summary_.last_time = static_cast<Nanoseconds>(std::max<int64_t>(tables.duration_nanos(), 0));
  if (tables.mappings_size() > 0) {
    summary_.main_binary = model_.mappings[frames_.MappingOf(&tables.mappings(0))].binary;
  }
  summary_.events.push_back(
      {.name = tables.has_period_type()
                   ? std::string(model_.strings[Text(tables.period_type().type_text())])
                   : "samples",
       .count = file_.sample_count(),
       .period = static_cast<uint64_t>(std::max<int64_t>(tables.period(), 0))});
  for (const uint64_t comment : tables.comments_text()) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(model_.strings[Text(comment)], absl::MaxSplits(":\n", 1));
    if (parts.first.ends_with("Record Command")) summary_.command = parts.second;
    if (parts.first == "Architecture") summary_.architecture = parts.second;
    if (parts.first == "App Version Code") summary_.app_version = parts.second;
  }
}

bool Importer::Add(Bytes sample) {
  std::string_view path;
  values_.clear();
  Bytes labels;  // The fields from the first label to the last.
  bool is_sound = true;
  ProtoFields in(sample);
  for (Bytes field = sample; in.Advance(); field = in.rest()) {
    if (in.number() == Sample::kLocationIdsFieldNumber) {
      path = Extend(path, in, joined_path_);
    } else if (in.number() == Sample::kValuesFieldNumber) {
      is_sound &= in.ForEachValue([this](uint64_t value) {
        if (values_.size() <= columns_.size()) values_.push_back(value);
      });
    } else if (in.number() == Sample::kLabelsFieldNumber) {
      labels = {labels.empty() ? field.data() : labels.data(), in.rest().data()};
    }
  }
  if (!path.empty() && Continues(path.back())) return false;
  if (!is_sound || !in.ok() || !UseThread(labels)) return false;
  if (values_.size() != columns_.size()) {
    ++misshapen_;
    return true;
  }

  const StackId stack = StackOf(path);
  if (stack == StackId::kNone) return false;
  for (size_t index = 0; index < columns_.size(); ++index) {
    if (values_[index] == 0) continue;
    profile_.measures[columns_[index]].Add(profile_.RowOf(stack), values_[index]);
    has_weight_ = true;
  }
  const uint32_t leaf = Raw(model_.stacks.frame(stack));
  if (leaf >= leaf_counts_.size()) leaf_counts_.resize(2 * size_t{model_.frames.size()});
  ++leaf_counts_[leaf];
  return true;
}

// The bytes of the outer locations that the path has in common with the last.
size_t Importer::SharedSize(std::string_view path) const {
  const size_t most = std::min(path.size(), last_path_.size());
  const auto ends_alike = [&]<typename Piece>(Piece, size_t size) {
    return size + sizeof(Piece) <= most &&
           LoadUnchecked<Piece>(&path[path.size() - size - sizeof(Piece)]) ==
               LoadUnchecked<Piece>(&last_path_[last_path_.size() - size - sizeof(Piece)]);
  };
  size_t size = 0;
  while (ends_alike(uint64_t{}, size)) size += sizeof(uint64_t);
  while (ends_alike(uint8_t{}, size)) ++size;
  const auto splits_an_id = [&size](std::string_view ids) {
    return size < ids.size() && Continues(ids[ids.size() - size - 1]);
  };
  while (size > 0 && (splits_an_id(path) || splits_an_id(last_path_))) --size;
  return size;
}

// kNone if an id is too long.
StackId Importer::StackOf(std::string_view path) {
  using enum FrameImporter::Fate;
  StackTable& stacks = model_.stacks;
  const size_t shared = frames_.drops_any() ? 0 : SharedSize(path);
  StackId base = root_;
  if (shared > 0) {
    const std::string_view left_behind = last_path_.substr(0, last_path_.size() - shared);
    base = last_stack_;
    for (auto count = std::ranges::count_if(left_behind, std::not_fn(Continues)); count > 0;
         --count) {
      base = stacks.parent(base);
    }
  }

  // A dropped frame takes its callees with it, unless none of its callers is kept.
  size_t dropped = 0;
  size_t dropped_under_a_kept = 0;
  unshared_.clear();
  ByteReader in(AsBytes(path));
  while (in.remaining() > shared) {
    const auto [frame, fate] = frames_.Of(ReadVarint(in));
    unshared_.push_back(frame);
    if (fate == kKept) {
      dropped_under_a_kept = dropped;
    } else {
      dropped = unshared_.size() - (fate == kLast ? 1 : 0);
    }
  }
  if (!in.ok()) return StackId::kNone;
  last_stack_ = stacks.Descendant(base, std::span(unshared_).subspan(dropped_under_a_kept));
  if (path_room_.size() < path.size()) path_room_.resize(path.size());
  last_path_ = {path_room_.data(), scan::Copy(path_room_.data(), path)};
  return last_stack_;
}

Status Importer::Finish() {
  for (uint32_t frame = 0; frame < leaf_counts_.size(); ++frame) {
    const uint64_t count = leaf_counts_[frame];
    const MappingId mapping = count == 0 ? MappingId::kNone : model_.frames[FrameId{frame}].mapping;
    if (mapping != MappingId::kNone)
      model_.ReportOf(model_.mappings[mapping].binary).weight += count;
  }
  if (misshapen_ > 0) diagnostics_.Add(kMisshapen, {.count = misshapen_});
  if (frames_.undefined_count() > 0)
    diagnostics_.Add(kUndefined, {.count = frames_.undefined_count()});
  if (has_other_labels_) diagnostics_.Add(kOtherLabels, {.count = 0});
  summary_.thread_count = threads_.size();
  if (has_weight_) return Ok();
  return Empty("the profile has no samples", "Profile again while the program is busy.");
}

// Starts the path at the root of the thread that the labels name. Returns whether they are sound.
bool Importer::UseThread(Bytes labels) {
  if (root_ != StackId::kNone && scan::Equal(AsText(labels), last_labels_)) return true;
  Thread thread;
  for (ProtoFields in(labels); in.Advance();) {
    if (in.number() != Sample::kLabelsFieldNumber) continue;
    Label label;
    if (!label.ParseFromArray(in.bytes().data(), static_cast<int>(in.bytes().size()))) return false;
    const std::string_view key = file_.Text(label.key_text());
    int32_t number = 0;
    if (!absl::SimpleAtoi(file_.Text(label.value_text()), &number)) {
      number = static_cast<int32_t>(label.number());
    }
    if (key == "thread") {
      thread.name = Text(label.value_text());
    } else if (key == "pid") {
      thread.pid = number;
    } else if (key == "tid") {
      thread.tid = number;
    } else if (key != "threadpool") {
      has_other_labels_ = true;
    }
  }
  const ThreadId id = model_.threads.Intern(thread);
  if (id != ThreadId::kNone) threads_.emplace(thread.pid, thread.tid);
  last_labels_ = AsText(labels);
  const StackId root = model_.stacks.Root(id);
  if (std::exchange(root_, root) != root) last_path_ = {};
  return true;
}

}  // namespace tracemill::pprof
