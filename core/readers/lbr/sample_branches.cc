#include "readers/lbr/sample_branches.h"

#include <algorithm>

#include "readers/etm/recorded_target.h"

namespace tracemill::lbr {
namespace {

// In branch_sample_type: the entries are the open calls, not the latest branches.
constexpr uint64_t kCallStack = 1 << 11;

constexpr Problem kUnplacedKernel{
    "lbr.unplaced-kernel", Severity::kWarning,
    "the list has run-time addresses for the kernel, from which no profile of it can be made",
    "Give vmlinux with --symbols."};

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
  entries_.resize(sample.branches.size());
  for (size_t index = 0; index < entries_.size(); ++index) {
    const perf::BranchEntry entry = sample.branches[index];
    entries_[index] = {PlaceOf(process, entry.from), PlaceOf(process, entry.to)};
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
      // A list has no room for the kernel's start. Marked as offsets, its run-time addresses lie in
      // no segment later, where they could otherwise pass for those of other code.
      if (!place.address && place.file->kind == perf::CodeFile::Kind::kKernel) {
        setup_.context.diagnostics.Add(kUnplacedKernel, {.count = 0});
      }
      return {.binary = binary,
              .is_file_offset = !place.address,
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
