#include "readers/etm/coverage.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/share.h"

namespace tracemill::etm {
namespace {

constexpr size_t kBinariesNamedInError = 3;

constexpr Problem kNoCode{"branches.no-code", Severity::kWarning,
                          "branches were left out for want of the code of a binary",
                          "Give the binary that ran, not only its debug file, with --symbols."};
constexpr Problem kPartlyDecoded{"branches.decoded-share", Severity::kNote,
                                 "not all branches could be followed", ""};
constexpr Problem kWrongCode{
    "branches.wrong-code", Severity::kWarning,
    "the trace contradicts the code of a binary, as by not taking an unconditional branch",
    "Check that this is the very build that ran. A kernel also patches its own code, which costs a "
    "few branches."};
constexpr Problem kLongBlocks{
    "branches.long-block", Severity::kWarning,
    "code runs past the limit of 65,536 instructions without a branch, and was not followed",
    "Check that this is the very build that ran."};
constexpr Problem kUnknownRecorder{
    "branches.unknown-recorder", Severity::kWarning,
    "--exclude-perf had no effect, as this input does not name the recorder's process",
    "For a recording, use --exclude-process-name. A branch list has no processes."};

}  // namespace

Result<Coverage> Coverage::Create(Context& context, std::string_view recorder_pid) {
  const std::string& pattern = context.options.binary_pattern;
  Patterns binaries = TM_TRY(Patterns::Compile("--binary", {&pattern, pattern.empty() ? 0U : 1U}));
  Coverage coverage(context, std::move(binaries), TM_TRY(Selection::From(context)));
  if (!context.options.exclude_perf) return coverage;
  if (int32_t pid = 0; absl::SimpleAtoi(recorder_pid, &pid)) {
    coverage.excluded_pid_ = pid;
  } else {
    context.diagnostics.Add(kUnknownRecorder, {.count = 0});
  }
  return coverage;
}

bool Coverage::Keeps(BinaryId binary) {
  if (binaries_.empty()) return true;
  if (Raw(binary) >= verdicts_.size()) verdicts_.resize(Raw(binary) + 1);
  std::optional<bool>& verdict = verdicts_[Raw(binary)];
  if (!verdict) verdict = binaries_.IsFoundIn(PathOf(binary));
  has_left_out_ |= !*verdict;
  return *verdict;
}

bool Coverage::Keeps(ThreadId thread, uint32_t cpu) {
  const bool is_kept = selection_.KeepsThread(thread) && selection_.KeepsCpu(cpu) &&
                       context_->model.threads[thread].pid != excluded_pid_;
  has_left_out_ |= !is_kept;
  return is_kept;
}

bool Coverage::KeepsTime(ThreadId thread, Nanoseconds time) {
  const bool is_kept = selection_.TimesOf(thread).Contains(Raw(time));
  has_left_out_ |= !is_kept;
  return is_kept;
}

void Coverage::AddFollowed(BinaryId binary, uint64_t branches) {
  followed_ = SaturatingAdd(followed_, branches);
  AddWeight(binary, branches);
}

void Coverage::AddUnreadable(BinaryId binary, uint64_t branches) {
  if (branches == 0) return;
  unreadable_[binary] = SaturatingAdd(unreadable_[binary], branches);
  AddWeight(binary, branches);
}

void Coverage::AddWeight(BinaryId binary, uint64_t branches) {
  uint64_t& weight = context_->model.ReportOf(binary).weight;
  weight = SaturatingAdd(weight, branches);
}

void Coverage::Add(ImageCode& code) {
  BlockCache& cache = code.cache();
  if (code.binary() == BinaryId::kNone) return AddPlaceless(cache.opaque().passes[0]);
  if (!Keeps(code.binary())) return;
  for (const BasicBlock& block : cache.blocks()) {
    if (block.is_walkable)
      AddFollowed(code.binary(), SaturatingAdd(block.passes[0], block.passes[1]));
  }
  AddUnreadable(code.binary(), cache.opaque().passes[0]);
  const std::string_view path = PathOf(code.binary());
  if (cache.mismatches() > 0) context_->diagnostics.Add(kWrongCode, {cache.mismatches(), {}, path});
  if (cache.overruns() > 0) context_->diagnostics.Add(kLongBlocks, {cache.overruns(), {}, path});
}

Status Coverage::Report(Summary& summary) {
  std::vector<std::pair<BinaryId, uint64_t>> wanted(unreadable_.begin(), unreadable_.end());
  std::ranges::stable_sort(wanted, std::greater(), &std::pair<BinaryId, uint64_t>::second);
  if (followed_ == 0) return ExplainNothing(wanted);

  uint64_t total = SaturatingAdd(followed_, placeless_);
  for (const auto& [binary, branches] : wanted) total = SaturatingAdd(total, branches);
  const std::string share = absl::StrCat(Share(followed_, total), " of ", total);
  summary.facts.push_back({"Branches followed", share});
  if (followed_ < total) {
    context_->diagnostics.Add(kPartlyDecoded, {.count = 0, .detail = absl::StrCat(share, " were")});
  }
  for (const auto& [binary, branches] : wanted) {
    context_->diagnostics.Add(kNoCode, {.count = branches, .detail = PathOf(binary)});
  }
  return Ok();
}

Failure Coverage::ExplainNothing(std::span<const std::pair<BinaryId, uint64_t>> wanted) const {
  if (!wanted.empty()) {
    const std::string paths = absl::StrJoin(
        wanted.first(std::min(wanted.size(), kBinariesNamedInError)), ", ",
        [this](std::string* list, const auto& entry) { *list += PathOf(entry.first); });
    return Empty(
        "no binary that was given matches the code that ran",
        absl::StrCat("Give the very builds that ran with --symbols. Most branches are in: ", paths,
                     ". A branch list can be made without them."));
  }
  if (has_left_out_) return Empty("the filters leave no branch", "Loosen the filters.");
  return Empty("no branch in it can be placed in a thread and a binary",
               "Record for longer, and check that the binaries are the very builds that ran.");
}

std::string_view Coverage::PathOf(BinaryId binary) const {
  return context_->model.strings[context_->model.binaries[binary].path];
}

}  // namespace tracemill::etm
