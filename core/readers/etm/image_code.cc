#include "readers/etm/image_code.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill::etm {
namespace {

constexpr ElfAddress kUnknownEntry{~uint64_t{0}};

// Compilers move the rarely run parts of "f" to "f.cold" or "f.cold.1", and jump there and back.
std::string_view OwnerOf(std::string_view name) {
  const size_t at = name.rfind(".cold");
  if (at == std::string_view::npos || at == 0) return name;
  const bool is_suffix = name.find_first_not_of(".0123456789", at + 5) == std::string_view::npos;
  return is_suffix ? name.substr(0, at) : name;
}

}  // namespace

ImageCode::ImageCode(Model& model, const Setup& setup)
    : model_(model),
      setup_(setup),
      line_maker_(model),
      opaque_(StandIn(Routine::Kind::kOpaque, "no code: ")),
      unnamed_(StandIn(Routine::Kind::kUnnamed, "")),
      cache_(*this) {}

Routine ImageCode::StandIn(Routine::Kind kind, std::string_view prefix) {
  Routine routine{.kind = kind, .is_kernel = setup_.is_kernel, .binary = setup_.binary};
  if (!setup_.wants_names) return routine;
  std::string_view file = BaseName(model_.strings[model_.binaries[setup_.binary].path]);
  if (setup_.binary == BinaryId::kNone) file = "unmapped";
  if (file.starts_with('[') && file.ends_with(']')) file = file.substr(1, file.size() - 2);
  const StringId name = model_.strings.Intern(absl::StrCat("[", prefix, file, "]"));
  routine.frame = model_.FrameOf(model_.functions.Intern({.name = name, .binary = setup_.binary}));
  return routine;
}

Code ImageCode::CodeAt(ElfAddress address) {
  return setup_.image != nullptr ? setup_.image->CodeAt(address) : Code{};
}

bool ImageCode::IsUnlinked(ElfAddress branch) {
  return setup_.image->is_relocatable() && setup_.image->ExternalBranchAt(branch).has_value();
}

const Routine& ImageCode::RoutineAt(ElfAddress address) {
  if (!setup_.wants_names) return unnamed_;
  const std::optional<Symbol> symbol = setup_.image->SymbolAt(address);
  if (!symbol) return unnamed_;
  Routine*& routine = by_start_[symbol->start];
  if (routine == nullptr) routine = &AddFunction(*symbol);
  return *routine;
}

Routine& ImageCode::AddFunction(const Symbol& symbol) {
  const std::string_view name = model_.strings[model_.strings.Intern(OwnerOf(symbol.name))];
  const bool is_part = OwnerOf(symbol.name) != symbol.name;
  Routine*& routine = by_name_[name];
  // Static functions can share a name.
  if (routine == nullptr || (!is_part && routine->entry != kUnknownEntry)) {
    const std::vector<SourceLine> source = setup_.image->LinesAt(ElfAddress{symbol.start});
    const perf::Lines lines = line_maker_.Native(setup_.binary, name, source);
    routine = &functions_.emplace_back(unnamed_);
    routine->kind = Routine::Kind::kFunction;
    routine->entry = kUnknownEntry;
    if (!lines.empty()) routine->frame = model_.FrameOf(lines.back().function);
  }
  if (!is_part) routine->entry = ElfAddress{symbol.start};
  return *routine;
}

FunctionId ImageCode::FunctionAt(ElfAddress address) {
  return setup_.wants_names ? model_.FunctionOf(RoutineAt(address).frame) : FunctionId::kNone;
}

BinaryCounts ImageCode::Counts() {
  BinaryCounts counts{.binary = setup_.binary};
  if (setup_.image == nullptr) return counts;
  counts.segments = setup_.image->CodeSegments();
  for (const BasicBlock& block : cache_.blocks()) {
    const uint64_t passes = SaturatingAdd(block.passes[0], block.passes[1]);
    if (passes == 0) continue;
    counts.ranges.push_back(
        {block.start, block.last(), passes, block.instructions, FunctionAt(block.start)});
    if (block.transfer != Transfer::kNone && block.passes[1] > 0) {
      counts.jumps.push_back({block.last(), block.target, block.passes[1]});
    }
  }
  return counts;
}

}  // namespace tracemill::etm
