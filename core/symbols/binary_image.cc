#include "symbols/binary_image.h"

#include <algorithm>

#include "model/branches/branch_stream.h"
#include "symbols/elf/elf_object.h"
#include "symbols/problems.h"

namespace tracemill {
namespace {

constexpr std::string_view kEntryPoint = "_start";
constexpr uint64_t kMaxStartUpCodeSize = 128;

// The cold part of a function is entered by a jump, with its frame in place.
bool IsEnteredByCall(const Symbol& symbol) {
  return symbol.name != kEntryPoint && !symbol.name.contains(".cold");
}

}  // namespace

BinaryImage::BinaryImage(std::vector<std::shared_ptr<ElfObject>> objects, Diagnostics& diagnostics)
    : objects_(std::move(objects)), damage_reported_(objects_.size()), diagnostics_(diagnostics) {
  std::ranges::stable_partition(objects_, &ElfObject::has_file_offsets);
  std::ranges::stable_partition(objects_, &ElfObject::has_code);
  ReportDamage();
}

void BinaryImage::ReportDamage() {
  for (size_t i = 0; i < objects_.size(); ++i) {
    const std::vector<std::string>& damage = objects_[i]->damage();
    for (size_t& next = damage_reported_[i]; next < damage.size(); ++next) {
      ReportDamagedFile(objects_[i]->name(), damage[next], diagnostics_);
    }
  }
}

const ElfFile& BinaryImage::layout() const { return objects_.front()->file(); }

Machine BinaryImage::machine() const { return layout().machine(); }
bool BinaryImage::is_relocatable() const { return layout().is_relocatable(); }
bool BinaryImage::has_code() const { return objects_.front()->has_code(); }
bool BinaryImage::has_file_offsets() const { return objects_.front()->has_file_offsets(); }
bool BinaryImage::has_names() const { return std::ranges::any_of(objects_, &ElfObject::has_names); }
bool BinaryImage::has_lines() const { return std::ranges::any_of(objects_, &ElfObject::has_lines); }

bool BinaryImage::has_unwind_tables() const {
  return std::ranges::any_of(objects_, &ElfObject::has_unwind_tables);
}

std::optional<ElfAddress> BinaryImage::AddressAt(FileOffset offset) const {
  if (is_relocatable()) return ElfAddress{Raw(offset)};
  if (!has_file_offsets()) return std::nullopt;
  for (const ElfSegment& segment : layout().segments()) {
    const uint64_t distance = offset - segment.offset;
    if (distance < segment.file_size) return segment.address + distance;
  }
  return std::nullopt;
}

std::vector<CodeSegment> BinaryImage::CodeSegments() const {
  if (is_relocatable()) return {{.size = layout().module_code_size()}};
  std::vector<CodeSegment> code;
  for (const ElfSegment& segment : layout().segments()) {
    if (segment.is_code && has_file_offsets()) {
      code.push_back({segment.address, segment.offset, segment.file_size});
    }
  }
  return code;
}

std::optional<ElfAddress> BinaryImage::AddressInMapping(FileOffset mapping_offset, uint64_t length,
                                                        uint64_t distance) const {
  if (has_file_offsets()) return AddressAt(mapping_offset + distance);
  const std::vector<ElfSegment>& segments = layout().segments();
  if (std::ranges::count_if(segments, &ElfSegment::is_code) != 1) return std::nullopt;
  const auto code = std::ranges::find_if(segments, &ElfSegment::is_code);
  // A loader may map the whole file with the rights of its first segment.
  if (code == segments.begin() && mapping_offset == FileOffset{} &&
      Raw(code->address) % 4096 == 0) {
    return code->address + distance;
  }
  std::optional<ElfAddress> start;
  for (const uint64_t page : kPageSizes) {
    const uint64_t slack = Raw(code->address) % page;
    const uint64_t pages = (slack + code->memory_size + page - 1) / page;
    if (Raw(mapping_offset) % page != 0 || pages * page != length) continue;
    if (start && *start != code->address - slack) return std::nullopt;
    start = code->address - slack;
  }
  return start.transform([&](ElfAddress address) { return address + distance; });
}

std::optional<ElfAddress> BinaryImage::SectionAddress(std::string_view name) const {
  for (const auto& object : objects_) {
    if (const ElfSection* section = object->file().Find(name)) return ElfAddress{section->address};
  }
  return std::nullopt;
}

template <typename Ask>
auto BinaryImage::FirstAnswer(Ask ask) {
  decltype(ask(*objects_.front())) answer{};
  for (size_t i = 0; i < objects_.size() && !answer; ++i) answer = ask(*objects_[i]);
  ReportDamage();
  return answer;
}

std::optional<ElfAddress> BinaryImage::SymbolAddress(std::string_view name) {
  return FirstAnswer([&](ElfObject& object) { return object.SymbolAddress(name); });
}

std::optional<Symbol> BinaryImage::SymbolAt(ElfAddress address) {
  // A stripped file comes last: its few symbols of no size run on over the ones that it has lost.
  for (const bool has_all_names : {true, false}) {
    const std::optional<Symbol> symbol = FirstAnswer([&](ElfObject& object) {
      return object.has_all_names() == has_all_names ? object.Functions().table.Find(Raw(address))
                                                     : std::nullopt;
    });
    if (symbol) return symbol;
  }
  return FirstAnswer([&](ElfObject& object) { return object.StubAt(address); });
}

std::vector<SourceLine> BinaryImage::LinesAt(ElfAddress address) {
  std::vector<SourceLine> lines;
  FirstAnswer([&](ElfObject& object) {
    lines = object.LinesAt(address);
    return !lines.empty();
  });
  return lines;
}

Code BinaryImage::CodeAt(ElfAddress address) {
  Code code;
  FirstAnswer([&](ElfObject& object) {
    code = object.CodeAt(address);
    return !code.bytes.empty();
  });
  return code;
}

std::optional<std::string_view> BinaryImage::ExternalBranchAt(ElfAddress address) {
  return FirstAnswer([&](ElfObject& object) { return object.ExternalBranchAt(address); });
}

// For the code that commonly has no table.
std::optional<UnwindRule> BinaryImage::KnownRuleAt(ElfAddress address) {
  // An x86 stub pushes a number after its first instruction, if the function is not bound yet.
  constexpr uint64_t kX86StubJumpEnd = 6;
  const std::optional<CallingConvention> convention = ConventionOf(machine());
  const std::optional<Symbol> symbol = SymbolAt(address);
  if (!convention || !symbol) return std::nullopt;
  if (symbol->name == kEntryPoint) return OutermostRule();
  const bool is_stub =
      symbol->name.ends_with("@plt") &&
      (convention->has_link_register || Raw(address) - symbol->start <= kX86StubJumpEnd);
  const bool is_entry = Raw(address) == symbol->start && IsEnteredByCall(*symbol);
  if (!is_stub && !is_entry) return std::nullopt;
  return RuleOnEntry(*convention);
}

std::optional<UnwindRule> BinaryImage::ArmCodeRuleAt(ElfAddress address) {
  // A caller's address is odd, as it was moved back into the call.
  if (machine() != Machine::kArm || Raw(address) % 2 != 0) return std::nullopt;
  const std::optional<Symbol> symbol = SymbolAt(address);
  const Code code = CodeAt(address);
  if (!symbol || code.bytes.empty()) return std::nullopt;
  const auto set = FirstAnswer([&](ElfObject& object) {
    const auto& sets = object.Functions().arm_sets;
    return sets.contains(symbol->start) ? std::optional(sets.at(symbol->start)) : std::nullopt;
  });
  if (!set) return std::nullopt;
  const auto pc = static_cast<size_t>(address - code.start);
  if (auto rule = RuleInArmEpilogue(code.bytes.subspan(pc), *set)) return rule;
  const uint64_t done = Raw(address) - symbol->start;
  if (done > pc || !IsEnteredByCall(*symbol)) return std::nullopt;
  return RuleInArmPrologue(code.bytes.first(pc).last(static_cast<size_t>(done)), *set);
}

std::optional<UnwindRule> BinaryImage::FindRuleAt(ElfAddress address) {
  auto rule = ArmCodeRuleAt(address);
  if (!rule) rule = FirstAnswer([&](ElfObject& object) { return object.FrameRuleAt(address); });
  if (!rule) rule = KnownRuleAt(address);
  if (!rule) rule = FirstAnswer([&](ElfObject& object) { return object.ArmRuleAt(address); });
  // Start-up code is often left out of the tables, and in a stripped loader it has no name either.
  if (!rule && address - layout().entry_point() < kMaxStartUpCodeSize &&
      layout().FindWithBytes(".eh_frame") != nullptr && !SymbolAt(address)) {
    rule = OutermostRule();
  }
  return rule;
}

const UnwindRule* BinaryImage::UnwindRuleAt(ElfAddress address) {
  const auto [entry, is_new] = rule_at_.try_emplace(address);
  if (is_new) [[unlikely]] {
    if (auto rule = FindRuleAt(address)) entry->second = &*rules_.insert(std::move(*rule)).first;
  }
  return entry->second;
}

}  // namespace tracemill
