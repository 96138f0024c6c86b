#include "readers/pprof/importer.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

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

}  // namespace

Importer::Importer(const File& file, const ReaderSetup& setup)
    : file_(file),
      model_(setup.context.model),
      diagnostics_(setup.context.diagnostics),
      summary_(setup.summary),
      profile_(*setup.out.profile),
      frames_(static_cast<size_t>(file.tables().locations_size()) + 1) {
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
    columns_.push_back(profile_.MeasureNamed(name, unit));
    if (name == file_.Text(tables.default_sample_type_text())) named_default = columns_.back();
  }
  if (is_first) profile_.default_measure = named_default.value_or(columns_.back());
}

void Importer::Describe() {
  const Profile& tables = file_.tables();
  if (tables.time_nanos() > 0) summary_.unix_time = static_cast<Nanoseconds>(tables.time_nanos());
  summary_.last_time = static_cast<Nanoseconds>(std::max<int64_t>(tables.duration_nanos(), 0));
  if (tables.mappings_size() > 0) summary_.main_binary = BinaryOf(&tables.mappings(0));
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

void Importer::Add(const Sample& sample) {
  if (static_cast<size_t>(sample.values_size()) != columns_.size()) {
    ++misshapen_;
    return;
  }
  const StackId root = model_.stacks.Root(ThreadOf(sample));
  if (last_stacks_.empty() || last_stacks_.front() != root) {
    last_stacks_.assign(1, root);
    last_path_.clear();
  }
  const auto& ids = sample.location_ids();
  auto [id, shared_end] =
      std::mismatch(ids.rbegin(), ids.rend(), last_path_.begin(), last_path_.end());
  last_path_.erase(shared_end, last_path_.end());
  last_stacks_.resize(last_path_.size() + 1);
  for (; id != ids.rend(); ++id) {
    last_path_.push_back(*id);
    last_stacks_.push_back(model_.stacks.Child(last_stacks_.back(), FrameOf(*id)));
  }

  for (size_t index = 0; index < columns_.size(); ++index) {
    const auto value = static_cast<uint64_t>(sample.values(static_cast<int>(index)));
    if (value == 0) continue;
    profile_.measures[columns_[index]].Add(last_stacks_.back(), value);
    has_weight_ = true;
  }
  const MappingId leaf = model_.frames[model_.stacks.frame(last_stacks_.back())].mapping;
  if (leaf != MappingId::kNone) ++model_.ReportOf(model_.mappings[leaf].binary).weight;
}

Status Importer::Finish() {
  if (misshapen_ > 0) diagnostics_.Add(kMisshapen, {.count = misshapen_});
  if (undefined_ > 0) diagnostics_.Add(kUndefined, {.count = undefined_});
  if (has_other_labels_) diagnostics_.Add(kOtherLabels, {.count = 0});
  summary_.thread_count = threads_.size();
  if (has_weight_) return Ok();
  return Empty("the profile has no samples", "Profile again while the program is busy.");
}

ThreadId Importer::ThreadOf(const Sample& sample) {
  labels_.clear();
  for (const Label& label : sample.labels()) {
    for (const uint64_t part :
         {label.key_text(), label.value_text(), static_cast<uint64_t>(label.number())}) {
      labels_.push_back(part);
    }
  }
  if (labels_ != last_labels_) {
    std::swap(labels_, last_labels_);
    last_thread_ = MakeThread(sample);
  }
  return last_thread_;
}

ThreadId Importer::MakeThread(const Sample& sample) {
  Thread thread;
  for (const Label& label : sample.labels()) {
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
  return id;
}

FrameId Importer::FrameOf(uint64_t location_id) {
  FrameId& frame = location_id < frames_.size() ? frames_[static_cast<size_t>(location_id)]
                                                : sparse_frames_[location_id];
  if (frame != FrameId::kNone) return frame;
  if (const Location* location = file_.FindLocation(location_id))
    return frame = MakeFrame(*location);
  ++undefined_;
  return frame = model_.frames.Intern({});
}

FrameId Importer::MakeFrame(const Location& location) {
  const Mapping* const mapping = file_.FindMapping(location.mapping_id());
  const BinaryId binary = BinaryOf(mapping);
  Frame frame{.address = RuntimeAddress{location.address()}};
  if (mapping != nullptr) {
    frame.mapping = model_.mappings.Intern({.binary = binary,
                                            .start = RuntimeAddress{mapping->start()},
                                            .limit = RuntimeAddress{mapping->limit()},
                                            .offset = FileOffset{mapping->file_offset()}});
  }
  for (const Line& line : location.lines()) {
    const Function* const function = file_.FindFunction(line.function_id());
    if (function == nullptr) {
      ++undefined_;
      continue;
    }
    const StringId name = Text(function->name_text());
    const StringId system_name = Text(function->system_name_text());
    if (name == StringId::kEmpty && system_name == StringId::kEmpty) continue;
    frame.lines.push_back({.function = model_.functions.Intern(
                               {.name = name != StringId::kEmpty ? name : system_name,
                                .system_name = system_name,
                                .file = Text(function->file_text()),
                                .start_line = static_cast<uint32_t>(function->start_line()),
                                .binary = binary}),
                           .number = static_cast<uint32_t>(line.number())});
  }
  return model_.frames.Intern(frame);
}

BinaryId Importer::BinaryOf(const Mapping* mapping) {
  if (mapping == nullptr) return BinaryId::kNone;
  const BinaryId binary =
      model_.binaries.Intern({.path = Text(mapping->file_text()),
                              .build_id = BuildId::FromHex(file_.Text(mapping->build_id_text()))});
  if (binary != BinaryId::kNone && mapping->has_functions()) {
    BinaryReport& report = model_.ReportOf(binary);
    report.status = BinaryStatus::kInRecording;
    report.has_names = true;
    report.has_lines |= mapping->has_line_numbers();
  }
  return binary;
}

}  // namespace tracemill::pprof
