#pragma once

#include <limits>
#include <vector>

#include "model/adapters/tracks.h"
#include "model/model.h"
#include "model/streams.h"
#include "views/slice_archive.h"

namespace tracemill {

// Every thread's slices, by depth, in bounded memory. Past its budget it joins short neighbours
// into clusters, at an ever coarser resolution. A timeline with a window then supplies the detail.
class Timeline final : public SliceSink {
 public:
  static constexpr size_t kDefaultBudget = size_t{2} << 20;  // Entries, of 24 bytes each.

  // A slice, or a cluster of `count`.
  struct Entry {
    Nanoseconds begin{};
    Nanoseconds end{};
    FrameId frame{};
    uint32_t count = 1;
  };
  using Row = std::vector<Entry>;  // In time order.

  // The same tracks come in the same order whatever the window.
  struct Track {
    ThreadId thread{};  // Under its last name.
    std::vector<Row> rows;
    std::vector<Entry> open;
    Nanoseconds last_time{};
  };

  explicit Timeline(const Model& model, size_t budget = kDefaultBudget)
      : model_(model), lanes_(model), budget_(budget), limit_(budget) {}

  // Keeps only the slices that overlap this time, each of them whole. Call it before any come.
  void SetWindow(Nanoseconds begin, Nanoseconds end);

  // Where all slices go, should it have to join any. Call it before any come.
  void SetArchive(SliceArchive& archive) { archive_ = &archive; }

  // With the same tracks and times, to be filled by Restore with the archive's slices, in order.
  Timeline EmptyWindow(Nanoseconds begin, Nanoseconds end) const;
  void Restore(std::span<const SliceArchive::Slice> slices);

  void OnSlices(const SliceInfo& info, std::span<const SliceEvent> events) override;

  const std::vector<Track>& tracks() const { return tracks_; }
  size_t entry_count() const { return entry_count_; }
  bool time_is_cpu() const { return time_is_cpu_; }

  // Of all slices, in the window or not.
  Nanoseconds first_time() const { return std::min(first_time_, last_time_); }
  uint64_t duration() const { return last_time_ - first_time(); }

 private:
  static constexpr Nanoseconds kEndOfTime{std::numeric_limits<uint64_t>::max()};

  Track& TrackOf(ThreadId thread);
  Track& StartOver(ThreadId thread);
  void Close(Track& track, Nanoseconds time);
  void Place(Track& track, size_t depth, const Entry& slice);
  void BeginArchive();
  bool TryJoin(Entry& cluster, const Entry& next) const;
  void Coarsen();

  const Model& model_;
  TrackTable lanes_;  // A lane has a further track for each time that it goes back in time.
  size_t budget_;
  size_t limit_;  // The budget, unless the rows alone are too many for it.
  size_t entry_count_ = 0;
  uint64_t resolution_ = 0;  // The widest cluster; 0 if there is none.
  SliceArchive* archive_ = nullptr;
  bool is_archiving_ = false;
  bool time_is_cpu_ = false;
  Nanoseconds window_begin_{};
  Nanoseconds window_end_ = kEndOfTime;
  Nanoseconds first_time_ = kEndOfTime;
  Nanoseconds last_time_{};
  std::vector<Track> tracks_;
  std::vector<uint32_t> track_of_lane_;
};

}  // namespace tracemill
