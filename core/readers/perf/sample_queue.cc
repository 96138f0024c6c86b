#include "readers/perf/sample_queue.h"

#include <array>

namespace tracemill::perf {

void SampleQueue::Add(int32_t tid, ThreadId thread, std::span<const FrameId> frames,
                      std::span<const Sample> samples) {
  const auto index = static_cast<uint32_t>(ends_.size());
  const auto leaf = static_cast<uint32_t>(frames_.size());
  ends_.push_back(stacks_.Root(thread));
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  if (!frames.empty()) {
    walks_.push_back({ends_.back(), leaf, static_cast<uint32_t>(frames_.size()), index});
  }
  for (const Sample& sample : samples) queued_.push_back({sample, tid, index});
  if (ends_.size() == kWidth) Flush();
}

void SampleQueue::Flush() {
  while (!walks_.empty()) StepWalks();
  for (auto& [sample, tid, index] : queued_) {
    sample.stack = ends_[index];
    out_.Add(tid, sample);
  }
  frames_.clear();
  ends_.clear();
  queued_.clear();
}

// No branch of the first two loops depends on what they load, so the CPU runs ahead through them.
void SampleQueue::StepWalks() {
  const std::span walks(walks_);
  const std::span frames(frames_);
  std::array<StackId, kWidth> guesses;
  std::array<FrameId, kWidth> guessed_frames;
  for (size_t lane = 0; lane < walks.size(); ++lane) {
    guesses[lane] = stacks_.LikelyChild(walks[lane].at, frames[walks[lane].next - 1]);
  }
  for (size_t lane = 0; lane < walks.size(); ++lane) {
    guessed_frames[lane] = stacks_.frame(guesses[lane]);
  }
  size_t going_on = 0;
  for (size_t lane = 0; lane < walks.size(); ++lane) {
    Walk walk = walks[lane];
    const uint32_t known = stacks_.size();
    const FrameId frame = frames[--walk.next];
    walk.at = guessed_frames[lane] == frame ? guesses[lane] : stacks_.Child(walk.at, frame);
    // There is nothing to wait for below a new stack, nor along stacks that were added together.
    if (Raw(walk.at) >= known) {
      walk.at = stacks_.Descendant(walk.at, frames.subspan(walk.leaf, walk.next - walk.leaf));
      walk.next = walk.leaf;
    }
    for (; walk.next > walk.leaf && Raw(walk.at) + 1 < known; --walk.next) {
      const StackId following{Raw(walk.at) + 1};
      if (stacks_.parent(following) != walk.at) break;
      if (stacks_.frame(following) != frames[walk.next - 1]) break;
      walk.at = following;
    }
    ends_[walk.index] = walk.at;
    walks[going_on] = walk;
    going_on += walk.next > walk.leaf ? 1 : 0;
  }
  walks_.resize(going_on);
}

}  // namespace tracemill::perf
