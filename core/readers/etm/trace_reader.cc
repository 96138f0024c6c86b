#include "readers/etm/trace_reader.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "readers/etm/flow_lane.h"
#include "readers/etm/recorded_target.h"
#include "readers/etm/sequence_counter.h"
#include "readers/etm/timeline.h"
#include "readers/perf/record_stream.h"

namespace tracemill::etm {
namespace {

constexpr int kChunksPerStep = 48;
constexpr uint64_t kIndexedPerStep = uint64_t{4} << 20;  // No more than a host reads ahead.
constexpr double kIndexingShare = 0.03;
constexpr std::string_view kLargerBuffers =
    "Record with larger buffers (--aux-buffer-size and --user-buffer-size, or perf's -m), or trace "
    "less with an address filter.";

constexpr Problem kMissingBlocks{"etm.missing-blocks", Severity::kWarning,
                                 "blocks of trace are not in the recording, or not whole",
                                 kLargerBuffers};
constexpr Problem kBadPayload{
    "etm.bad-payload", Severity::kWarning,
    "compressed trace is damaged, or unpacks past the limit of 256 MiB or 2,000 times its size",
    "Copy the file again, as binary data, or record without -z."};
constexpr Problem kOverflows{"etm.overflows", Severity::kWarning,
                             "trace was lost where the CPU ran ahead of its trace unit", ""};
constexpr Problem kBadPackets{"etm.bad-packets", Severity::kWarning,
                              "trace was skipped from a damaged packet to the next sync", ""};
constexpr Problem kUnsyncedBytes{"etm.unsynced-bytes", Severity::kNote,
                                 "bytes of trace come before a sync, and cannot be decoded", ""};
constexpr Problem kGaps{"etm.gaps", Severity::kWarning,
                        "stacks end at a gap in the trace, and start anew after it", ""};
constexpr Problem kTooDeep{"etm.too-deep", Severity::kWarning,
                           "stacks end at the limit of 1,000,000 open calls, and start anew", ""};
constexpr Problem kInexactList{
    "etm.inexact-list", Severity::kWarning,
    "a branch list lacks some branches of trace with a return stack or Q elements",
    "Convert the recording itself to AutoFDO, or record without these."};

class TraceReader final : public Reader {
 public:
  TraceReader(const ReaderSetup& setup, std::unique_ptr<perf::Recording> recording,
              Coverage coverage, Diagnostics& damage)
      : setup_(setup),
        context_(setup.context),
        recording_(std::move(recording)),
        coverage_(std::move(coverage)),
        records_(std::in_place, *recording_, perf::NaturalOrder(*recording_), context_.scratch,
                 damage),
        tasks_(context_.model, damage),
        binaries_(*recording_, tasks_, context_, setup.symbols),
        history_(tasks_),
        index_(recording_->attrs(), history_),
        target_(TargetSetup()) {}

  Result<Work> Step() override {
    if (records_) {
      TM_TRY(Index());
      return Work::kMore;
    }
    for (int chunks = 0; chunks < kChunksPerStep && !pass_->done(); ++chunks) {
      passed_ += static_cast<double>(pass_->Advance());
    }
    if (!pass_->done()) return Work::kMore;
    TM_TRY(Finish());
    return Work::kDone;
  }

  double progress() const override {
    if (records_) return kIndexingShare * records_->progress();
    return kIndexingShare + (1 - kIndexingShare) * passed_ / trace_size_;
  }

 private:
  bool Wants(BranchForm form) const {
    return setup_.out.branches != nullptr && setup_.out.branches->form() == form;
  }

  RecordedTarget::Setup TargetSetup() {
    const bool wants_names = setup_.out.slices != nullptr || Wants(BranchForm::kNamedCounts);
    return {context_.model, tasks_, history_, binaries_, coverage_, wants_names};
  }

  Status Index() {
    while (const perf::Record* record = records_->Next()) {
      binaries_.Apply(*record);
      TM_TRY(index_.Apply(*record));
      if (record->type == perf::RecordType::kAuxtrace && record->offset >= next_pause_) {
        next_pause_ = record->offset + kIndexedPerStep;
        return Ok();
      }
    }
    if (!records_->done()) return Ok();
    records_.reset();
    index_.Close();
    if (index_.units().empty())
      return Damaged(recording_->data().offset, "no trace unit is described");
    for (const AuxBlock& block : index_.blocks()) trace_size_ += static_cast<double>(block.size);
    input_.emplace(index_, AuxBytes(setup_.source, index_));
    setup_.summary.facts.push_back({"Trace", index_.units().front().is_ete() ? "ETE" : "ETMv4"});
    StartPass();
    return Ok();
  }

  void StartPass() {
    if (Wants(BranchForm::kList)) {
      const auto is_inexact = [](const Unit& unit) {
        return unit.has_return_stack() || unit.has_q_elements();
      };
      if (std::ranges::any_of(index_.units(), is_inexact))
        context_.diagnostics.Add(kInexactList, {.count = 0});
      sequences_.emplace(TargetSetup(), target_, context_.diagnostics, *setup_.out.branches);
      pass_ =
          std::make_unique<PassInOrder>(*input_, [this](const Unit& unit, const AuxBlock& block) {
            return sequences_->MakeLane(unit, block, *input_);
          });
    } else if (setup_.out.slices != nullptr) {
      const bool is_stated = index_.time_conversion() &&
                             std::ranges::all_of(index_.units(), &Unit::has_system_timestamps);
      clock_ = Clock::From(SurveyClock(*input_), is_stated ? &*index_.time_conversion() : nullptr,
                           context_.options.ticks_per_second);
      stacks_.emplace(context_.model, *setup_.out.slices, !clock_.has_timestamps());
      pass_ = std::make_unique<Timeline>(*input_, target_, clock_, *stacks_);
    } else {
      pass_ =
          std::make_unique<PassInOrder>(*input_, [this](const Unit& unit, const AuxBlock& block) {
            return std::make_unique<FlowLane>(unit, block, *input_, target_, nullptr);
          });
    }
  }

  Status Finish() {
    if (sequences_) sequences_->Flush();
    if (stacks_) stacks_->Finish();
    if (input_->bytes.has_bad_payload()) context_.diagnostics.Add(kBadPayload, {.count = 0});
    TM_TRY(CheckHasBytes());
    const TraceTally& tally = input_->tally;
    Tell(kMissingBlocks, tally.missing_blocks);
    Tell(kOverflows, tally.overflows);
    Tell(kBadPackets, tally.bad_packets);
    Tell(kUnsyncedBytes, tally.unsynced_bytes);
    coverage_.AddPlaceless(tally.placeless_atoms);
    for (const std::unique_ptr<ImageCode>& code : target_.codes()) {
      coverage_.Add(*code);
      if (setup_.out.branches != nullptr) setup_.out.branches->OnCounts(code->Counts());
    }
    TM_TRY(coverage_.Report(setup_.summary));
    if (stacks_) DescribeStacks();
    return Ok();
  }

  Status CheckHasBytes() const {
    if (input_->bytes_read > 0) return Ok();
    if (index_.blocks().empty()) {
      return Empty("the recording was set up for ETM, but nothing was traced",
                   "Check that the program ran while it was recorded, and that an address filter "
                   "covers its code.");
    }
    return Empty(absl::StrCat("the bytes of its ", index_.blocks().size(),
                              " blocks of ETM trace (AUX data) were not saved in the recording"),
                 std::string(kLargerBuffers));
  }

  void DescribeStacks() {
    Summary& summary = setup_.summary;
    clock_.Describe(summary, context_.diagnostics);
    Tell(kGaps, stacks_->gaps());
    Tell(kTooDeep, stacks_->too_deep());
    const Nanoseconds first_time = std::min(stacks_->first_time(), stacks_->last_time());
    const bool has_samples = !summary.events.empty();
    summary.first_time = has_samples ? std::min(summary.first_time, first_time) : first_time;
    summary.last_time = std::max(summary.last_time, stacks_->last_time());
    summary.thread_count = std::max<uint64_t>(summary.thread_count, stacks_->thread_count());
    summary.events.push_back({"calls", stacks_->calls()});
    summary.events.push_back({"instructions", stacks_->instructions()});
  }

  void Tell(const Problem& problem, uint64_t count) {
    if (count > 0) context_.diagnostics.Add(problem, {.count = count});
  }

  ReaderSetup setup_;
  Context& context_;
  std::unique_ptr<perf::Recording> recording_;
  Coverage coverage_;
  std::optional<perf::RecordStream> records_;  // Until all are indexed.
  FileOffset next_pause_{};  // The stream does not count the trace that it hops over as work.
  perf::TaskTable tasks_;
  perf::BinaryTable binaries_;
  ThreadHistory history_;
  TraceIndex index_;
  RecordedTarget target_;

  std::optional<TraceInput> input_;
  std::optional<SequenceCounter> sequences_;
  Clock clock_;
  std::optional<CallStacks> stacks_;
  std::unique_ptr<TracePass> pass_;
  double trace_size_ = 0;
  double passed_ = 0;
};

}  // namespace

Result<std::unique_ptr<Reader>> OpenTraceReader(const ReaderSetup& setup,
                                                std::unique_ptr<perf::Recording> recording,
                                                Diagnostics& damage) {
  if (setup.context.options.ticks_per_second == 0U) {
    return WrongUsage("--ticks-per-second cannot be 0", "Give the rate of the system counter.");
  }
  setup.summary.streams = kSliceStream | kBranchStream;
  Coverage coverage = TM_TRY(Coverage::Create(setup.context, recording->Meta("recording_process")));
  return std::make_unique<TraceReader>(setup, std::move(recording), std::move(coverage), damage);
}

}  // namespace tracemill::etm
