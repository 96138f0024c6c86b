#include "readers/perf/sample_reader.h"

#include <algorithm>
#include <utility>

#include "absl/container/btree_map.h"
#include "base/byte_reader.h"
#include "readers/lbr/sample_branches.h"
#include "readers/perf/event_weigher.h"
#include "readers/perf/losses.h"
#include "readers/perf/off_cpu.h"
#include "readers/perf/record_stream.h"
#include "readers/perf/sample_queue.h"
#include "readers/perf/sample_tally.h"
#include "readers/perf/stack_builder.h"

namespace tracemill::perf {
namespace {

// Of one stay in the kernel: a minute at the usual rate.
constexpr size_t kMaxDeferredSamples = 250'000;

// `perf record --off-cpu` ends with totals for each stack, under times from here on.
constexpr Nanoseconds kTimeOfTotals{0xffff'ffff'0000'0000};

constexpr Problem kShortSamples{"perf.short-samples", Severity::kWarning,
                                "samples are shorter than their fields and were skipped", ""};
constexpr Problem kNoUserHalf{
    "perf.no-user-half", Severity::kWarning,
    "stacks have only their kernel frames, as the record with the rest never came", ""};

bool HasWaits(const Recording& recording) {
  const bool is_asked_for = recording.Meta("trace_offcpu") == "true" ||
                            recording.FindFeature(Feature::kHiperfOffCpu).has_value();
  return is_asked_for && std::ranges::any_of(recording.attrs().all(), [&](const Attr& attr) {
           return recording.EventName(attr) == kSwitchEvent;
         });
}

std::string SampledEvent(const Recording& recording) {
  return recording.EventName(recording.attrs().all().front());
}

class SampleReader final : public Reader {
 public:
  SampleReader(const ReaderSetup& setup, std::unique_ptr<Recording> recording, OffCpuMode mode)
      : context_(setup.context),
        summary_(setup.summary),
        recording_(std::move(recording)),
        records_(*recording_, NaturalOrder(*recording_), context_.scratch, context_.diagnostics),
        tasks_(context_.model, context_.diagnostics),
        binaries_(*recording_, tasks_, context_, setup.symbols),
        stacks_(*recording_, tasks_, binaries_, context_, setup.symbols,
                setup.out.samples == nullptr || !setup.out.samples->needs_names()),
        weigher_(*recording_, context_, summary_),
        tally_(context_, summary_, setup.out.samples),
        out_(mode, context_.model, SampledEvent(*recording_), tally_) {}

  Status AddBranchStacks(const ReaderSetup& setup) {
    branches_ = TM_TRY(lbr::SampleBranches::Create(setup, *recording_, tasks_, binaries_));
    return Ok();
  }

  Result<Work> Step() override {
    while (const Record* record = records_.Next()) Apply(*record);
    if (!records_.done()) return Work::kMore;
    if (stacks_.NameWaiting() == Work::kMore) return Work::kMore;
    TM_TRY(Finish());
    return Work::kDone;
  }

  double progress() const override { return records_.progress(); }

 private:
  // What one record gives: samples of one or more events, on one stack.
  struct Draft {
    int32_t tid = 0;
    ThreadId thread{};
    CpuMode mode{};
    std::vector<FrameId> frames;
    std::vector<Sample> samples;
  };
  // The samples of a thread's stay in the kernel, whose user frames come when it leaves.
  struct Deferred {
    uint64_t cookie = 0;
    std::vector<Draft> drafts;
  };

  void Apply(const Record& record) {
    switch (record.type) {
      case RecordType::kSample:
        ApplySample(record);
        break;
      case RecordType::kCallchainDeferred:
        ApplyUserHalf(record);
        break;
      case RecordType::kSwitch:
      case RecordType::kSwitchCpuWide:
        if (!record.is_switch_out()) {
          const SampleId id = recording_->attrs().SampleIdOf(record);
          queue_.AddWakeUp(id.tid, id.time);
        }
        break;
      case RecordType::kLost:
      case RecordType::kLostSamples:
        losses_.Apply(record);
        break;
      default:
        tasks_.Apply(record);
        binaries_.Apply(record);
    }
  }

  void ApplySample(const Record& record) {
    if (!ParseSample(recording_->attrs(), record, sample_)) [[unlikely]] {
      if (short_samples_.count++ == 0) short_samples_.at = record.offset;
      return;
    }
    if (sample_.id.time >= kTimeOfTotals) sample_.id.time = last_time_;
    last_time_ = sample_.id.time;
    Task& task = tasks_.TaskOf(sample_.id.pid, sample_.id.tid);
    if (sample_.mode == CpuMode::kUser) tasks_.LeaveExec(*task.process);
    CountProgram(task.process->program);
    if (branches_) [[unlikely]] {
      branches_->Add(sample_);
      if (branches_->is_alone()) return;
    }
    draft_.tid = task.tid;
    draft_.mode = sample_.mode;
    draft_.thread = tasks_.ThreadOf(task);
    weigher_.Weigh(sample_, draft_.samples);
    const std::optional<uint64_t> cookie = stacks_.Collect(sample_, *task.process, draft_.frames);
    if (cookie || !deferred_.empty()) [[unlikely]] {
      if (Defer(cookie)) return;
    }
    Emit(draft_);
  }

  // Keeps the thread's samples in order. False if the draft need not wait.
  bool Defer(std::optional<uint64_t> cookie) {
    if (const auto found = deferred_.find(draft_.tid); found != deferred_.end()) {
      Deferred& earlier = found->second;
      if (cookie != earlier.cookie || earlier.drafts.size() == kMaxDeferredSamples) {
        GiveUp(earlier);
        deferred_.erase(found);
      }
    }
    if (!cookie) return false;
    Deferred& deferred = deferred_[draft_.tid];
    deferred.cookie = *cookie;
    deferred.drafts.push_back(draft_);
    return true;
  }

  void ApplyUserHalf(const Record& record) {
    const SampleId id = recording_->attrs().SampleIdOf(record);
    ByteReader in(record.body);
    const auto cookie = in.Read<uint64_t>();
    const Words chain(in.Take(in.Read<uint64_t>(), sizeof(uint64_t)));
    const auto found = deferred_.find(id.tid);
    if (!in.ok() || found == deferred_.end() || found->second.cookie != cookie) return;
    for (Draft& draft : found->second.drafts) {
      stacks_.AppendDeferred(draft.mode, chain, tasks_.ProcessOf(id.pid), draft.frames);
      Emit(draft);
    }
    deferred_.erase(found);
  }

  void GiveUp(Deferred& deferred) {
    for (Draft& draft : deferred.drafts) Emit(draft);
    context_.diagnostics.Add(kNoUserHalf, {.count = deferred.drafts.size()});
  }

  void Emit(Draft& draft) {
    stacks_.RemoveRuntimeFrames(draft.frames);
    queue_.Add(draft.tid, draft.thread, draft.frames, draft.samples);
  }

  void CountProgram(const Map* program) {
    if (program == nullptr) return;
    const uint64_t count = ++samples_by_program_[program->file];
    if (count <= main_program_samples_) return;
    main_program_samples_ = count;
    main_program_ = program;
  }

  Status Finish() {
    Diagnostics& diagnostics = context_.diagnostics;
    for (auto& [tid, deferred] : deferred_) GiveUp(deferred);
    queue_.Flush();
    out_.Finish(diagnostics);
    if (short_samples_.count > 0) diagnostics.Add(kShortSamples, short_samples_);
    losses_.Report(*recording_, diagnostics);
    if (main_program_ != nullptr) {
      summary_.main_binary = context_.model.mappings[binaries_.MappingOf(*main_program_)].binary;
    }
    if (branches_) TM_TRY(branches_->Finish());
    if (branches_ && branches_->is_alone()) return Ok();
    TM_TRY(tally_.Finish());
    stacks_.Report(summary_);
    return Ok();
  }

  Context& context_;
  Summary& summary_;
  std::unique_ptr<Recording> recording_;
  RecordStream records_;
  TaskTable tasks_;
  BinaryTable binaries_;
  StackBuilder stacks_;
  EventWeigher weigher_;
  SampleTally tally_;
  OffCpuPairer out_;
  SampleQueue queue_{context_.model.stacks, out_};
  Losses losses_;
  std::unique_ptr<lbr::SampleBranches> branches_;

  SampleRecord sample_;
  Nanoseconds last_time_{};
  Draft draft_;
  absl::btree_map<int32_t, Deferred> deferred_;  // By tid.
  Occurrence short_samples_{.count = 0};
  absl::flat_hash_map<const MappedFile*, uint64_t> samples_by_program_;
  uint64_t main_program_samples_ = 0;
  const Map* main_program_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<Reader>> OpenSampleReader(const ReaderSetup& setup,
                                                 std::unique_ptr<Recording> recording) {
  setup.summary.streams |= kSampleStream;
  const OffCpuMode mode =
      TM_TRY(ChooseOffCpuMode(setup.context, HasWaits(*recording), SampledEvent(*recording)));
  auto reader = std::make_unique<SampleReader>(setup, std::move(recording), mode);
  TM_TRY(reader->AddBranchStacks(setup));
  return reader;
}

}  // namespace tracemill::perf
