#include "readers/etm/recorded_target.h"

#include "absl/strings/str_cat.h"

namespace tracemill::etm {
namespace {

constexpr Problem kFileOffsets{
    "etm.file-offsets", Severity::kWarning,
    "the list has file offsets for a binary that was not given; where they differ from its "
    "addresses, simpleperf misreads them",
    "Give the binary with --symbols."};

}  // namespace

const perf::Map* FindMap(const perf::MapTable* user, const perf::TaskTable& tasks,
                         RuntimeAddress address) {
  if (const perf::Map* map = user != nullptr ? user->Find(address) : nullptr) return map;
  if (const perf::Map* module = tasks.modules().Find(address)) return module;
  // It starts at 0 if the recording does not say where it is.
  const perf::Map& kernel = tasks.kernel();
  return kernel.start != RuntimeAddress{} && address >= kernel.start ? &kernel : nullptr;
}

ListedFile ListedFileOf(const perf::CodePlace& place, const perf::Map& map) {
  using Kind = perf::CodeFile::Kind;
  ListedFile listed{.binary = place.file->binary};
  if (place.file->kind == Kind::kModule) {
    listed.kind = CodeKind::kKernelModule;
  } else if (place.file->kind != Kind::kKernel) {
    listed.has_file_offsets = !place.address;
  } else {
    listed.kind = CodeKind::kKernel;
    if (place.address) return listed;
    const perf::KernelReference reference = perf::KernelReference::Of(map);
    listed.kernel_start = reference.address;
    listed.starts_at_head = reference.name == "_text";
  }
  return listed;
}

ElfAddress ListedAddress(const perf::CodePlace& place, const perf::Map& map, RuntimeAddress address,
                         Diagnostics& diagnostics) {
  if (place.address) return *place.address;
  if (place.file->kind == perf::CodeFile::Kind::kKernel) return ElfAddress{Raw(address)};
  diagnostics.Add(kFileOffsets, {.count = 0, .detail = map.file->path});
  return ElfAddress{Raw(place.offset)};
}

TracedThread RecordedTarget::FindThread(int32_t tid, const Origin& origin) {
  // A thread that no record names can still be followed in the kernel.
  ThreadHistory::State state =
      setup_.history.Find(tid, origin.moment)
          .value_or(ThreadHistory::State{.thread = {.pid = tid, .tid = tid},
                                         .maps = nullptr,
                                         .generation = setup_.tasks.kernel_generation()});
  Model& model = setup_.model;
  if (tid == 0) {
    // Each CPU has an idle thread of its own, and all have this tid.
    state.thread.name = state.thread.process_name = model.strings.Intern("swapper");
    state.thread.lane = model.strings.Intern(absl::StrCat("cpu ", origin.cpu));
  }
  const ThreadId id = model.threads.Intern(state.thread);
  return {id, state.generation, state.maps, setup_.coverage.Keeps(id, origin.cpu)};
}

Target::Place RecordedTarget::Locate(const TracedThread& thread, RuntimeAddress address) {
  const perf::Map* const map = FindMap(thread.maps, setup_.tasks, address);
  if (map == nullptr) return {&CacheOf(nullptr, Raw(address) >> 63 != 0)};
  const perf::CodePlace place = setup_.binaries.Locate(*map, address);
  return {&CacheOf(place.file, map->file->role >= perf::MappedFile::Role::kKernel), place.address};
}

BlockCache& RecordedTarget::CacheOf(const perf::CodeFile* file, bool is_kernel) {
  BlockCache*& cache = caches_[{file, is_kernel}];
  if (cache != nullptr) return *cache;
  ImageCode::Setup code{.is_kernel = is_kernel, .wants_names = setup_.wants_names};
  if (file != nullptr) {
    code.binary = file->binary;
    code.image = setup_.coverage.Keeps(file->binary) ? file->image.get() : nullptr;
  }
  cache = &codes_.emplace_back(std::make_unique<ImageCode>(setup_.model, code))->cache();
  return *cache;
}

}  // namespace tracemill::etm
