#include "writers/gecko/gecko_writer.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "writers/gecko/gecko_json.h"
#include "writers/gecko/gecko_stacks.h"

namespace tracemill {
namespace gecko {
namespace {

constexpr size_t kBlockSize = 4096;
constexpr size_t kSamplesPerStep = 1 << 16;

constexpr Problem kGapsRemoved{
    .id = "gecko.gaps-removed",
    .severity = Severity::kNote,
    .text = "samples with broken stacks were left out, so that the stack chart has no small gaps",
    .remedy = "Leave out --remove-gaps to keep them."};

struct Row {
  Nanoseconds time;
  StackId stack;  // The model's, until the row is written.
};

// What the profiler shows as a thread.
struct Track {
  int64_t pid = 0;
  int64_t tid = 0;
  EventId event{};  // kNone for the first event that was sampled, whose tracks have the waits too.
  StringId name{};  // The last that it had.
  std::vector<FileOffset> blocks;  // Of kBlockSize rows each, in scratch storage.
  std::vector<Row> rows;           // The rest.
  Nanoseconds last_time{};
  bool is_sorted = true;
};

class GeckoWriter final : public Writer, private SampleSink {
 public:
  explicit GeckoWriter(const WriterSetup& setup)
      : context_(setup.context),
        model_(context_.model),
        spilled_(context_.scratch.Create()),
        stacks_(model_),
        json_(setup.output, model_, stacks_) {}

  Streams streams() override { return {.samples = this}; }

  Result<Work> Finish() override {
    if (next_track_ == 0 && next_block_ == 0) TM_TRY(Start());
    for (size_t written = 0; next_track_ < tracks_.size();) {
      if (written > kSamplesPerStep) return Work::kMore;
      written += WriteSome(tracks_[next_track_]);
    }
    if (removed_ > 0) context_.diagnostics.Add(kGapsRemoved, {.count = removed_});
    if (!has_written_)
      return Empty("every sample has a broken stack", std::string(kGapsRemoved.remedy));
    json_.End();
    return Work::kDone;
  }

 private:
  void OnSamples(std::span<const Sample> samples) override {
    for (const Sample& sample : samples) {
      if (model_.events[sample.event].is_counter) continue;
      if (!context_.options.percpu_samples) {
        AddToThread(sample);
      } else if (!sample.is_off_cpu) {
        AddToCpu(sample);
      }
    }
  }

  bool needs_names() const override { return false; }

  void AddToThread(const Sample& sample) {
    const Thread& thread = model_.threads[model_.stacks.thread(sample.stack)];
    Track& track = TrackOf(thread.pid, thread.tid, sample);
    track.name = thread.name;
    Add(track, {sample.time, sample.stack});
  }

  void AddToCpu(const Sample& sample) {
    const uint32_t cpu = sample.cpu == Sample::kNoCpu ? 0 : sample.cpu;
    Track& track = TrackOf(cpu, cpu, sample);
    if (track.name == StringId::kEmpty)
      track.name = model_.strings.Intern(absl::StrCat("Cpu ", cpu));
    Add(track, {sample.time, sample.stack});
  }

  // In the track of a CPU, each stack stands on its thread.
  StackId BaseOf(StackId model_stack) {
    if (!context_.options.percpu_samples) return root_;
    const ThreadId id = model_.stacks.thread(model_stack);
    FrameId& location = thread_locations_[id];
    if (location == FrameId::kNone) {
      const Thread& thread = model_.threads[id];
      location = stacks_.LocationOf(
          absl::StrCat(model_.strings[thread.name], " tid ", thread.tid),
          absl::StrCat(model_.strings[thread.process_name], " pid ", thread.pid));
    }
    return stacks_.Push(root_, location);
  }

  // The profiler counts a track's samples, and those of different events do not add up.
  Track& TrackOf(int64_t pid, int64_t tid, const Sample& sample) {
    if (!sample.is_off_cpu && !first_event_) first_event_ = sample.event;
    const bool is_first = sample.is_off_cpu || sample.event == first_event_;
    const EventId event = is_first ? EventId::kNone : sample.event;
    const auto [entry, is_new] = indexes_.try_emplace({pid, tid, event}, tracks_.size());
    if (is_new) {
      tracks_.push_back({.pid = pid, .tid = tid, .event = event});
      has_several_events_ |= !is_first;
    }
    return tracks_[entry->second];
  }

  std::string NameOf(const Track& track) const {
    const std::string_view name = model_.strings[track.name];
    if (!has_several_events_) return std::string(name);
    const EventId event =
        track.event == EventId::kNone ? first_event_.value_or(track.event) : track.event;
    return absl::StrCat(name, " (", model_.strings[model_.events[event].name], ")");
  }

  void Add(Track& track, const Row& row) {
    track.is_sorted &= std::exchange(track.last_time, row.time) <= row.time;
    track.rows.push_back(row);
    if (track.rows.size() < kBlockSize) return;
    track.blocks.push_back(FileOffset{spilled_->size()});
    spilled_->Write(std::as_bytes(std::span(track.rows)));
    track.rows.clear();
  }

  Status Start() {
    if (tracks_.empty()) return Empty("there are no samples", "Convert to pprof or fxt.");
    json_.Begin(context_.summaries.front());
    return Ok();
  }

  // Writes a block, or the whole of a track that must be sorted. Returns the number of rows.
  size_t WriteSome(Track& track) {
    if (next_block_ == 0) root_ = stacks_.BeginTrack();
    std::vector<Row> rows;
    while (next_block_ < track.blocks.size() && (rows.empty() || !track.is_sorted)) {
      rows.resize(rows.size() + kBlockSize);
      spilled_->ReadAt(track.blocks[next_block_++],
                       std::as_writable_bytes(std::span(rows).last(kBlockSize)));
    }
    const bool is_last = next_block_ == track.blocks.size();
    if (is_last) rows.insert(rows.end(), track.rows.begin(), track.rows.end());
    if (!track.is_sorted) std::ranges::stable_sort(rows, {}, &Row::time);
    for (Row& row : rows) row.stack = stacks_.PushAll(BaseOf(row.stack), row.stack);
    for (const Row& row : rows) Consider(track, row);
    if (is_last) {
      CloseGap();
      if (std::exchange(is_in_thread_, false)) json_.EndThread();
      track = {};
      ++next_track_;
      next_block_ = 0;
    }
    return rows.size();
  }

  // A run of broken stacks waits until it is too long to be left out.
  void Consider(const Track& track, const Row& row) {
    if (stacks_.IsComplete(row.stack)) {
      CloseGap();
    } else if (++gap_length_ <= context_.options.remove_gaps.value_or(0)) {
      gap_.push_back(row);
      return;
    }
    if (!std::exchange(is_in_thread_, true)) {
      json_.BeginThread(track.pid, track.tid, NameOf(track));
      has_written_ = true;
    }
    for (const Row& held : gap_) json_.AddSample(held.stack, held.time);
    gap_.clear();
    json_.AddSample(row.stack, row.time);
  }

  void CloseGap() {
    removed_ += gap_.size();
    gap_.clear();
    gap_length_ = 0;
  }

  Context& context_;
  Model& model_;
  std::shared_ptr<ScratchFile> spilled_;
  Stacks stacks_;
  Json json_;
  std::vector<Track> tracks_;
  absl::flat_hash_map<std::tuple<int64_t, int64_t, EventId>, uint32_t> indexes_;
  std::optional<EventId> first_event_;
  bool has_several_events_ = false;
  absl::flat_hash_map<ThreadId, FrameId> thread_locations_;

  size_t next_track_ = 0;
  size_t next_block_ = 0;
  StackId root_{};
  bool is_in_thread_ = false;
  bool has_written_ = false;
  uint64_t gap_length_ = 0;
  std::vector<Row> gap_;
  uint64_t removed_ = 0;
};

}  // namespace
}  // namespace gecko

Result<std::unique_ptr<Writer>> CreateGeckoWriter(const WriterSetup& setup) {
  return std::make_unique<gecko::GeckoWriter>(setup);
}

}  // namespace tracemill
