#include "readers/perf/stack_builder.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tracemill::perf {
namespace {

constexpr uint64_t Marker(int64_t negative) { return static_cast<uint64_t>(negative); }

constexpr uint64_t kFirstMarker = Marker(-4095);
constexpr uint64_t kDeferredMarker = Marker(-640);
constexpr uint64_t kBranchCallStack = uint64_t{1} << 11;
constexpr uint32_t kNoMaps = std::numeric_limits<uint32_t>::max();

// Nothing is known of the maps of a hypervisor or a guest, so they need not be told apart.
CpuMode ModeAfter(uint64_t marker) {
  if (marker == Marker(-128)) return CpuMode::kKernel;
  return marker == Marker(-512) ? CpuMode::kUser : CpuMode::kGuestKernel;
}

}  // namespace

StackBuilder::StackBuilder(const Recording& recording, TaskTable& tasks, BinaryTable& binaries,
                           Context& context, SymbolStore& store, bool names_may_wait)
    : tasks_(tasks),
      context_(context),
      is_linux_perf_(recording.recorder() == Recorder::kLinuxPerf),
      namer_(binaries, context, store, names_may_wait),
      hiperf_stacks_(recording),
      machine_(recording.machine()),
      binaries_(binaries) {}

std::optional<uint64_t> StackBuilder::Collect(const SampleRecord& sample, const Process& process,
                                              std::vector<FrameId>& frames) {
  frames.clear();
  const auto [user_start, cookie] = AppendChain(sample, process, frames);
  const bool has_user_frame = frames.size() > user_start;
  const Zone user = ZoneOf(CpuMode::kUser, process);

  if ((sample.attr->branch_sample_type & kBranchCallStack) != 0 && sample.branches.size() > 0) {
    if (!has_user_frame) frames.push_back(FrameAt(user, sample.branches[0].to));
    frames.resize(user_start + 1);
    for (size_t index = 0; index < sample.branches.size(); ++index) {
      frames.push_back(FrameAt(user, sample.branches[index].from));
    }
    return std::nullopt;
  }
  if (!sample.user_registers.empty() && !sample.user_stack.empty() &&
      frames.size() <= user_start + 1) {
    if (!unwinder_) unwinder_.emplace(machine_, binaries_);
    const std::span<const RuntimeAddress> unwound = unwinder_->Run(sample, process);
    for (size_t index = has_user_frame ? 1 : 0; index < unwound.size(); ++index) {
      frames.push_back(FrameAt(user, unwound[index]));
    }
    return std::nullopt;
  }
  return cookie;
}

void StackBuilder::AppendDeferred(CpuMode mode, Words chain, const Process& process,
                                  std::vector<FrameId>& frames) {
  if (chain.empty()) return;
  const Zone user = ZoneOf(CpuMode::kUser, process);
  // The chain starts where the thread left its own code, which a user sample has as its IP.
  if (mode != CpuMode::kUser) frames.push_back(FrameAt(user, RuntimeAddress{chain[0]}));
  AppendCallers(user, chain, 1, frames);
}

void StackBuilder::RemoveRuntimeFrames(std::vector<FrameId>& frames) const {
  if (!namer_.has_java_frames()) return;
  if (!context_.options.show_art_frames) RemoveArtFrames(frames, namer_.traits());
  RemoveJitDoubles(frames, namer_.traits());
}

void StackBuilder::Report(Summary& summary) const {
  if (unwinder_) unwinder_->Report(context_, summary);
}

StackBuilder::Zone StackBuilder::ZoneOf(CpuMode mode, const Process& process) const {
  if (mode == CpuMode::kKernel) return {mode, &process, tasks_.kernel_generation()};
  if (mode > CpuMode::kUser) return {mode, &process, kNoMaps};
  return {CpuMode::kUser, &process, process.generation};
}

// On HongMeng a call can go on in a server process. hiperf lists one for each part of the chain.
const Process& StackBuilder::ServerOf(const SampleRecord& sample, size_t part, const Process& own) {
  if (part >= sample.server_pids.size()) [[likely]]
    return own;
  const auto pid = static_cast<int32_t>(sample.server_pids[part]);
  return pid == own.pid ? own : tasks_.ProcessOf(pid);
}

inline FrameId StackBuilder::FrameAt(const Zone& zone, RuntimeAddress address) {
  return cache_.Get(zone.generation, address, [&] { return FindFrame(zone, address); });
}

[[gnu::noinline]] FrameId StackBuilder::FindFrame(const Zone& zone, RuntimeAddress address) {
  if (zone.mode == CpuMode::kUser) {
    return namer_.FrameAt(zone.process->FindMap(address), address, zone.process->pid);
  }
  const bool is_kernel = zone.mode == CpuMode::kKernel;
  return namer_.FrameAt(is_kernel ? &tasks_.FindKernelMap(address) : nullptr, address, -1);
}

// Returns the index of the marker that ends them. Linux perf keeps the address after each call,
// which may belong to another line or function; the other recorders have moved it back.
size_t StackBuilder::AppendCallers(const Zone& zone, Words chain, size_t index,
                                   std::vector<FrameId>& frames) {
  const uint64_t step_back = is_linux_perf_ ? 1 : 0;
  size_t end = index;
  while (end < chain.size() && chain[end] < kFirstMarker) ++end;
  frames.resize(frames.size() + (end - index));
  for (FrameId& frame : std::span(frames).last(end - index)) {
    frame = FrameAt(zone, RuntimeAddress{chain[index] - std::min(chain[index], step_back)});
    ++index;
  }
  return end;
}

// A chain is parts that each start with a marker, then the address that was interrupted.
StackBuilder::ChainEnd StackBuilder::AppendChain(const SampleRecord& sample, const Process& process,
                                                 std::vector<FrameId>& frames) {
  const Words chain = hiperf_stacks_.ChainOf(sample);
  size_t part = 0;
  Zone zone = ZoneOf(sample.mode, ServerOf(sample, part, process));
  const CpuMode leaf_mode = zone.mode;
  bool may_repeat_ip = sample.attr->Has(SampleField::kIp);
  if (may_repeat_ip) frames.push_back(FrameAt(zone, sample.ip));
  ChainEnd end{.user_start = leaf_mode == CpuMode::kUser ? 0 : frames.size()};

  for (size_t index = 0; index < chain.size();) {
    const uint64_t word = chain[index++];
    if (word == kDeferredMarker) {
      if (index < chain.size()) end.cookie = chain[index];
      break;
    }
    if (word >= kFirstMarker) {
      if (index > 1) ++part;
      zone = ZoneOf(ModeAfter(word), ServerOf(sample, part, process));
      continue;
    }
    // With precise events the chain starts a few instructions after the IP, not in its caller.
    const bool is_ip = word == Raw(sample.ip) || (is_linux_perf_ && zone.mode == leaf_mode);
    if (!std::exchange(may_repeat_ip, false) || !is_ip) {
      frames.push_back(FrameAt(zone, RuntimeAddress{word}));
    }
    index = AppendCallers(zone, chain, index, frames);
    if (zone.mode != CpuMode::kUser) end.user_start = frames.size();
  }
  return end;
}

}  // namespace tracemill::perf
