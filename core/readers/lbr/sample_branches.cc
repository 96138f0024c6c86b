#include "readers/lbr/sample_branches.h"

#include <algorithm>

#include "readers/etm/recorded_target.h"

namespace tracemill::lbr {
namespace {

// In branch_sample_type: the entries are the open calls, not the latest branches.
constexpr uint64_t kCallStack = 1 << 11;
constexpr uint64_t kAnyBranch = 1 << 3;
// Calls, returns, indirect calls, conditional branches, indirect jumps and direct calls.
constexpr uint64_t kKindsOfBranch = 1 << 4 | 1 << 5 | 1 << 6 | 1 << 10 | 1 << 12 | 1 << 13;

// Whether branches that are not recorded can lie between two entries.
bool IsFiltered(const perf::Attr& attr) {
  return (attr.branch_sample_type & kAnyBranch) == 0 &&
         (attr.branch_sample_type & kKindsOfBranch) != 0;
}

// AMD's CPUs also record the branches that they guessed at and never retired.
bool IsOnWrongPath(const perf::BranchEntry& entry) { return (entry.flags >> 24 & 3) == 1; }

bool HasBranches(const perf::Attr& attr) {
  return attr.Has(perf::SampleField::kBranchStack) && (attr.branch_sample_type & kCallStack) == 0;
}

}  // namespace

Result<std::unique_ptr<SampleBranches>> SampleBranches::Create(const ReaderSetup& setup,
                                                               const perf::Recording& recording,
                                                               perf::TaskTable& tasks,
                                                               perf::BinaryTable& binaries) {
  if (std::ranges::none_of(recording.attrs().all(), HasBranches)) return nullptr;
  setup.summary.streams |= kBranchStream;
  if (setup.out.branches == nullptr) return nullptr;
  etm::Coverage coverage =
      TM_TRY(etm::Coverage::Create(setup.context, recording.Meta("recording_process")));
  return std::unique_ptr<SampleBranches>(
      new SampleBranches(setup, std::move(coverage), tasks, binaries));
}

void SampleBranches::Add(const perf::SampleRecord& sample) {
  if (!HasBranches(*sample.attr)) return;
  has_entries_ |= sample.branches.size() > 0;
  perf::Task& task = tasks_.TaskOf(sample.id.pid, sample.id.tid);
  const ThreadId thread = tasks_.ThreadOf(task);
  if (!coverage_.Keeps(thread, sample.id.cpu) || !coverage_.KeepsTime(thread, sample.id.time)) {
    return;
  }
  const perf::Process& process = *task.process;
  const bool is_filtered = IsFiltered(*sample.attr);
  entries_.clear();
  for (size_t index = 0; index < sample.branches.size(); ++index) {
    const perf::BranchEntry entry = sample.branches[index];
    if (IsOnWrongPath(entry)) continue;
    // An entry in no binary keeps its neighbours from making a range, in a list too.
    if (is_filtered && !entries_.empty()) entries_.emplace_back();
    entries_.push_back({PlaceOf(process, entry.from), PlaceOf(process, entry.to)});
  }
  counter_.Add(PlaceOf(process, sample.ip), entries_);
}

LbrPlace SampleBranches::PlaceOf(const perf::Process& process, RuntimeAddress address) {
  const bool is_kernel = Raw(address) >> 63 != 0;
  const uint32_t space = is_kernel ? tasks_.kernel_generation() : process.generation;
  return places_.Get(space, address, [&]() -> LbrPlace {
    const perf::Map* const map = etm::FindMap(process.maps.get(), tasks_, address);
    if (map == nullptr) return {};
    const perf::CodePlace place = binaries_.Locate(*map, address);
    const BinaryId binary = place.file->binary;
    if (setup_.out.branches->form() == BranchForm::kList) {
      return {.binary = binary,
              .file = setup_.out.branches->IdOf(etm::ListedFileOf(place, *map)),
              .address = etm::ListedAddress(place, *map, address, setup_.context.diagnostics)};
    }
    counter_.SetImage(binary, place.file->image.get());
    if (place.file->image && !place.address) return {};
    return {.binary = binary, .address = place.address.value_or(ElfAddress{})};
  });
}

Status SampleBranches::Finish() {
  counter_.Finish();
  const Status status =
      has_entries_
          ? coverage_.Report(setup_.summary)
          : Empty(
                "its samples have no branch in their branch stacks",
                "Record with `-b` on a CPU that has LBR or BRBE; many virtual machines have none.");
  // A job that also takes the samples has something to show.
  return is_alone() ? status : Ok();
}

}  // namespace tracemill::lbr
