#pragma once

#include "model/branches/branch_counts.h"
#include "model/profile.h"
#include "views/timeline.h"
#include "writers/writer.h"

namespace tracemill {

// Writes nothing, but keeps what the page's views are made from.
class ViewWriter final : public Writer {
 public:
  ViewWriter(const Model& model, StreamKinds wanted) : timeline_(model), wanted_(wanted) {}

  Streams streams() override {
    return {.slices = (wanted_ & kSliceStream) != 0 ? &timeline_ : nullptr,
            .branches = (wanted_ & kBranchStream) != 0 ? &branches_ : nullptr,
            .profile = (wanted_ & kProfileStream) != 0 ? &profile_ : nullptr};
  }
  Result<Work> Finish() override {
    if (archive_) archive_->Flush();
    return Work::kDone;
  }

  // Before the first step. The storage must outlive this.
  void KeepSlicesIn(Storage& storage) { timeline_.SetArchive(archive_.emplace(storage)); }

  // Null unless it has the timeline's slices.
  SliceArchive* archive() { return archive_ && archive_->size() > 0 ? &*archive_ : nullptr; }

  const Profile& profile() const { return profile_; }
  Timeline& timeline() { return timeline_; }
  const BranchCounts& branches() const { return branches_; }

 private:
  Profile profile_;
  std::optional<SliceArchive> archive_;
  Timeline timeline_;
  BranchCounts branches_;
  StreamKinds wanted_;
};

template <StreamKinds Wanted>
Result<std::unique_ptr<Writer>> CreateViewWriter(const WriterSetup& setup) {
  return std::make_unique<ViewWriter>(setup.context.model, Wanted);
}

}  // namespace tracemill
