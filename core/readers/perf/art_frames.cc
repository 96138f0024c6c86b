#include "readers/perf/art_frames.h"

#include "base/types.h"

namespace tracemill::perf {
namespace {

bool IsJava(FrameRole role) { return role == FrameRole::kInterpreted || role == FrameRole::kJit; }

bool IsRuntime(FrameRole role) {
  return role == FrameRole::kRuntime || role == FrameRole::kTrampoline;
}

}  // namespace

void RemoveArtFrames(std::vector<FrameId>& frames, std::span<const FrameTraits> traits) {
  const auto role_at = [&](size_t index) {
    return index < frames.size() ? traits[Raw(frames[index])].role : FrameRole::kNative;
  };
  size_t kept = 0;
  FrameRole callee = FrameRole::kNative;
  for (size_t next = 0; next < frames.size();) {
    size_t run_end = next;
    while (IsRuntime(role_at(run_end))) ++run_end;
    const bool touches_java = IsJava(callee) || IsJava(role_at(run_end));
    for (; next < run_end; ++next) {
      if (!touches_java || role_at(next + 1) == FrameRole::kTrampoline)
        frames[kept++] = frames[next];
    }
    callee = role_at(next);
    if (next < frames.size()) frames[kept++] = frames[next++];
  }
  frames.resize(kept);
}

void RemoveJitDoubles(std::vector<FrameId>& frames, std::span<const FrameTraits> traits) {
  size_t kept = 0;
  for (size_t index = 0; index < frames.size(); ++index) {
    const FrameTraits& frame = traits[Raw(frames[index])];
    if (frame.role == FrameRole::kJit && frame.method != 0 && index + 1 < frames.size()) {
      const FrameTraits& caller = traits[Raw(frames[index + 1])];
      if (caller.role == FrameRole::kInterpreted && caller.method == frame.method) continue;
    }
    frames[kept++] = frames[index];
  }
  frames.resize(kept);
}

}  // namespace tracemill::perf
