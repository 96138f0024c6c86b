#include "readers/perf/stack_unwinder.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/share.h"

namespace tracemill::perf {
namespace {

constexpr Problem kMissingBinary{
    "perf.unwind-missing-binary", Severity::kWarning, "stacks stop short for want of a binary",
    "Give that binary with the symbols. A separate debug file alone has no unwind tables."};
constexpr Problem kStackCut{"perf.unwind-stack-cut", Severity::kWarning,
                            "stacks stop short where the recorded copy of the stack ends",
                            "Record a larger copy, such as with --call-graph dwarf,32768."};
constexpr Problem kNoRule{"perf.unwind-no-rule", Severity::kWarning,
                          "stacks stop short at code whose caller cannot be found",
                          "Build with -fasynchronous-unwind-tables, or with frame pointers."};
constexpr Problem kTooDeep{"perf.unwind-too-deep", Severity::kWarning,
                           "stacks stop short at the limit of 512 frames", ""};
constexpr Problem kUnsupported{
    "perf.unwind-unsupported", Severity::kWarning,
    "stacks were not unwound, as their registers are not those of x86-64, AArch64 or ARM",
    "Record with frame pointers: --call-graph fp."};

constexpr std::pair<UnwindEnd, const Problem*> kOtherEnds[] = {
    {UnwindEnd::kStackCut, &kStackCut},
    {UnwindEnd::kNoRule, &kNoRule},
    {UnwindEnd::kBadFrame, &kNoRule},
    {UnwindEnd::kTooDeep, &kTooDeep},
    {UnwindEnd::kUnsupported, &kUnsupported}};

}  // namespace

std::span<const RuntimeAddress> StackUnwinder::Run(const SampleRecord& sample,
                                                   const Process& process) {
  process_ = &process;
  frames_.clear();
  const Registers registers = Registers::FromPerf(
      kernel_, sample.is_32_bit, sample.attr->user_register_mask, sample.user_registers.bytes());
  const UnwindEnd end = Unwind(registers, sample.user_stack, *this, frames_);
  ++ends_[Raw(end)];
  if (end == UnwindEnd::kMissingBinary && !frames_.empty()) {
    if (const Map* map = process.FindMap(frames_.back())) {
      ++cut_by_[binaries_.Locate(*map, frames_.back()).file->binary];
    }
  }
  return frames_;
}

void StackUnwinder::Report(Context& context, Summary& summary) const {
  const uint64_t total = std::reduce(ends_.begin(), ends_.end());
  if (total == 0) return;
  const uint64_t cut = total - ends_[Raw(UnwindEnd::kComplete)];
  summary.facts.push_back(
      {"Unwound stacks", absl::StrCat(total, ", of which ", Share(cut, total), " stop short")});

  Model& model = context.model;
  std::vector<std::pair<BinaryId, uint64_t>> wanted(cut_by_.begin(), cut_by_.end());
  std::ranges::stable_sort(wanted, std::greater(), [](const auto& entry) { return entry.second; });
  for (const auto& [binary, count] : wanted) {
    model.ReportOf(binary).stacks_cut += count;
    const std::string detail = absl::StrCat(model.strings[model.binaries[binary].path], ", ",
                                            Share(count, total), " of stacks");
    context.diagnostics.Add(kMissingBinary, {.count = count, .detail = detail});
  }
  for (const auto& [end, problem] : kOtherEnds) {
    if (ends_[Raw(end)] > 0) context.diagnostics.Add(*problem, {.count = ends_[Raw(end)]});
  }
}

AddressSpace::Place StackUnwinder::Locate(RuntimeAddress address) {
  return places_.Get(process_->generation, address, [&] { return Find(address); });
}

AddressSpace::Place StackUnwinder::Find(RuntimeAddress address) {
  const Map* const map = process_->FindMap(address);
  if (map == nullptr || !map->is_executable) return {};
  const CodePlace place = binaries_.Locate(*map, address);
  if (place.address && place.file->image) {
    BinaryImage& image = *place.file->image;
    const UnwindRule* const rule = image.UnwindRuleAt(*place.address);
    // A debug file alone lacks the tables, and frame pointers in their place would skip callers.
    return {rule != nullptr || image.has_code() ? Kind::kKnown : Kind::kMissing, rule};
  }
  const bool is_generated = place.file->kind == CodeFile::Kind::kJit || MayHoldGeneratedCode(map);
  return {is_generated ? Kind::kKnown : Kind::kMissing};
}

}  // namespace tracemill::perf
