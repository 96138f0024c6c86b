#include "readers/branch_list/listed_binaries.h"

#include "base/scan.h"
#include "readers/perf/kernel_symbols.h"
#include "symbols/symbol_store.h"

namespace tracemill {
namespace {

// Most sequences are short, and meet only blocks that are linked already. A loop with no call in it
// keeps its state in registers. Returns how many outcomes it took.
uint32_t WalkQuietly(etm::BasicBlock*& block, const Sequence& sequence) {
  const size_t size = std::min(sequence.bits.size(), sizeof(uint64_t));
  uint64_t outcomes = 0;
  scan::Copy(reinterpret_cast<char*>(&outcomes), AsText(sequence.bits.first(size)));
  const uint32_t most = std::min<uint32_t>(sequence.bit_count, 64);
  const uint64_t count = sequence.count;
  etm::BasicBlock* at = block;
  uint32_t index = 0;
  for (; index < most; ++index, outcomes >>= 1) {
    const size_t is_taken = outcomes & 1;
    etm::BasicBlock* const next = at->quiet[is_taken];
    const uint64_t passes = at->passes[is_taken] + count;
    if (next == nullptr || passes < count) break;
    at->passes[is_taken] = passes;
    at = next;
  }
  block = at;
  return index;
}

}  // namespace

ListedBinaries::Loaded& ListedBinaries::Load(BinaryId binary) {
  const auto [entry, is_new] = loaded_.try_emplace(binary);
  Loaded& loaded = entry->second;
  if (!is_new) return loaded;
  Context& context = setup_.context;
  const Binary named = context.model.binaries[binary];
  loaded.image = setup_.symbols.FindBinary({context.model.strings[named.path], named.build_id,
                                            context.options.allow_mismatched_build_id},
                                           context.model.ReportOf(binary), context.diagnostics);
  const BranchSink* const sink = setup_.out.branches;
  loaded.code = std::make_unique<etm::ImageCode>(
      context.model,
      etm::ImageCode::Setup{
          .binary = binary,
          .image = loaded.image.get(),
          .wants_names = sink != nullptr && sink->form() == BranchForm::kNamedCounts});
  return loaded;
}

ListedBinaries::Placed ListedBinaries::Place(const ListedFile& file) {
  const auto& [image, code] = Load(file.binary);
  Placed placed{image.get(), code.get(), file.has_file_offsets};
  if (!image) return placed;
  if (file.kernel_start == 0) {
    placed.slide = 0;
  } else if (const auto start =
                 perf::AddressInVmlinux(*image, file.starts_at_head ? "_text" : "_stext")) {
    placed.slide = file.kernel_start - *start;
  }
  return placed;
}

void ListedBinaries::Walk(const Placed& file, std::span<const Sequence> sequences) {
  using enum etm::InstructionSet;
  if (sequences.empty()) return;
  const Machine machine = file.image != nullptr ? file.image->machine() : Machine::kOther;
  const bool is_readable = machine == Machine::kArm64 || machine == Machine::kArm;
  etm::BlockCache& cache = file.code->cache();
  const uint64_t thumb_bit = sequences.front().address & 1;
  const etm::InstructionSet set = machine == Machine::kArm64 ? kA64 : thumb_bit != 0 ? kT32 : kA32;
  const auto start =
      is_readable ? file.AddressOf(sequences.front().address - thumb_bit) : std::nullopt;
  etm::BasicBlock& first = start ? cache.BlockAt(*start, {set}) : cache.opaque();
  for (const Sequence& sequence : sequences) Walk(first, sequence);
}

void ListedBinaries::Walk(etm::BasicBlock& first, const Sequence& sequence) {
  etm::BlockCache& cache = *first.cache;
  etm::BasicBlock* block = &first;
  const uint64_t count = sequence.count;
  uint32_t index = WalkQuietly(block, sequence);
  for (; index < sequence.bit_count && block != nullptr; ++index) {
    const bool is_taken = sequence.IsTaken(index);
    etm::BasicBlock* next = block->quiet[is_taken];
    if (next == nullptr) [[unlikely]] {
      if (block->is_opaque()) break;
      if (!block->is_walkable || (!is_taken && block->is_always_taken)) {
        cache.CountMismatch();
        break;
      }
      // With a return stack, atoms can follow an indirect branch whose target the list lacks.
      next = is_taken && block->is_indirect ? nullptr : &cache.Next(*block, is_taken);
      if (next != nullptr && next->is_walkable) block->quiet[is_taken] = next;
    }
    block->passes[is_taken] = SaturatingAdd(block->passes[is_taken], count);
    block = next;
  }
  if (index == sequence.bit_count) return;
  const uint64_t left = SaturatingProduct(sequence.bit_count - index, sequence.count);
  if (block != nullptr && block->is_opaque()) {
    block->passes[0] = SaturatingAdd(block->passes[0], left);
  } else {
    coverage_.AddPlaceless(left);
  }
}

void ListedBinaries::Finish() {
  for (const auto& [binary, loaded] : loaded_) {
    coverage_.Add(*loaded.code);
    if (setup_.out.branches != nullptr) setup_.out.branches->OnCounts(loaded.code->Counts());
  }
}

}  // namespace tracemill
