#include "readers/perf/kernel_symbols.h"

#include <algorithm>
#include <utility>

#include "base/byte_reader.h"
#include "symbols/store/file_names.h"
#include "symbols/text_symbols.h"

namespace tracemill::perf {
namespace {

// A symbol of no stated size is not believed further than this.
constexpr uint64_t kMaxFunctionSize = uint64_t{1} << 20;
// Each costs a search of a whole table.
constexpr size_t kMaxProbes = 16;
// A longer map runs on to the modules, or to the end of memory.
constexpr uint64_t kMaxKernelSize = uint64_t{256} << 20;
constexpr uint64_t kPageSize = 4096;

constexpr std::string_view kCopyKallsyms =
    "Copy /proc/kallsyms as root, before the next reboot, or give vmlinux and the modules.";
constexpr Problem kOtherKernel{"perf.kallsyms-other-kernel", Severity::kWarning,
                               "kallsyms was not used, as it is of another kernel", kCopyKallsyms};
constexpr Problem kUncheckedKallsyms{
    "perf.kallsyms-unchecked", Severity::kWarning,
    "kallsyms was not used, as nothing in the recording shows that it is of the same kernel",
    "Record as root and copy /proc/kallsyms before the next reboot, or give vmlinux. If you know "
    "that it is the same kernel, --allow-mismatched-build-id uses it."};
constexpr Problem kMovedModule{
    "perf.kallsyms-other-boot", Severity::kWarning,
    "kallsyms does not name a module, as it has it elsewhere or not at all", kCopyKallsyms};

std::optional<Symbol> FindWithin(const SymbolTable* table, uint64_t address, uint64_t floor) {
  if (table == nullptr) return std::nullopt;
  const std::optional<Symbol> symbol = table->Find(address);
  if (!symbol || symbol->start < floor || address - symbol->start > kMaxFunctionSize) {
    return std::nullopt;
  }
  return symbol;
}

std::string_view WithoutModule(std::string_view name) { return name.substr(0, name.find(' ')); }

}  // namespace

KernelReference KernelReference::Of(const Map& kernel) {
  const std::string_view name = std::string_view(kernel.file->path).substr(kKernelPath.size());
  if (name.empty() || kernel.page_offset == 0) return {"_stext", Raw(kernel.start)};
  return {name, kernel.page_offset};
}

std::optional<uint64_t> AddressInVmlinux(BinaryImage& vmlinux, std::string_view name) {
  std::optional<ElfAddress> address = vmlinux.SymbolAddress(name);
  if (!address && name == "_text") address = vmlinux.SectionAddress(".head.text");
  if (!address && (name == "_text" || name == "_stext")) address = vmlinux.SectionAddress(".text");
  return address.transform([](ElfAddress value) { return Raw(value); });
}

void KernelSymbols::Absorb(const Record& record) {
  ByteReader in(record.body);
  recorded_ = ParseKallsyms(in.TakeText(in.Read<uint32_t>()));
}

std::optional<Symbol> KernelSymbols::Find(const Map& map, RuntimeAddress address) {
  const bool is_module = map.file->role != MappedFile::Role::kKernel;
  const uint64_t floor = is_module ? Raw(map.start) : 0;
  if (auto symbol = FindWithin(&recorded_, Raw(address), floor)) return symbol;
  if (auto symbol = FindWithin(embedded_, Raw(address), floor)) return symbol;
  if (is_module) {
    const SymbolTable* const fitting = KallsymsOfModule(map);
    if (fitting != kallsyms_) {
      context_.diagnostics.Add(kMovedModule, {.count = 0, .detail = map.file->path});
    }
    return FindWithin(fitting, Raw(address), floor);
  }
  LoadKallsyms();
  const uint64_t listed = Raw(address) - kallsyms_slide_;
  return listed < text_end_ ? FindWithin(kallsyms_, listed, text_start_) : std::nullopt;
}

std::vector<Symbol> KernelSymbols::Probes() const {
  std::vector<Symbol> probes;
  for (const SymbolTable* table : {&recorded_, embedded_}) {
    for (size_t index = 0; table != nullptr && index < table->size() && probes.size() < kMaxProbes;
         ++index) {
      const Symbol symbol = (*table)[index];
      if (tasks_.modules().Find(RuntimeAddress{symbol.start}) == nullptr) probes.push_back(symbol);
    }
  }
  return probes;
}

// Compares one symbol whose run-time address the recording gives with its address in a file.
template <typename AddressOf>
std::optional<uint64_t> KernelSymbols::Slide(const Map& kernel, AddressOf address_of) const {
  if (const KernelReference reference = KernelReference::Of(kernel); reference.address != 0) {
    if (const auto address = address_of(reference.name)) return reference.address - *address;
  }
  for (const Symbol& symbol : Probes()) {
    if (const auto address = address_of(symbol.name)) return symbol.start - *address;
  }
  return std::nullopt;
}

std::optional<uint64_t> KernelSymbols::SlideOf(const Map& kernel, BinaryImage& vmlinux) {
  return Slide(kernel, [&](std::string_view name) { return AddressInVmlinux(vmlinux, name); });
}

std::optional<uint64_t> KernelSymbols::SlideOfModule(const Map& module, BinaryImage& image) {
  for (const SymbolTable* table :
       {&std::as_const(recorded_), embedded_, KallsymsOfModule(module)}) {
    size_t probes = 0;
    for (size_t index = 0; table != nullptr && index < table->size() && probes < kMaxProbes;
         ++index) {
      const Symbol symbol = (*table)[index];
      if (symbol.start < Raw(module.start) || symbol.start >= Raw(module.limit)) continue;
      ++probes;
      if (const auto address = image.SymbolAddress(WithoutModule(symbol.name))) {
        return symbol.start - Raw(*address);
      }
    }
  }
  return std::nullopt;
}

// One symbol proves nothing, as the slide may have come from it.
KernelSymbols::Evidence KernelSymbols::WeighProbes(const SymbolTable& kallsyms,
                                                   uint64_t slide) const {
  size_t same = 0;
  size_t other = 0;
  for (const Symbol& probe : Probes()) {
    const uint64_t listed = probe.start - slide;
    const std::optional<Symbol> found = kallsyms.Find(listed);
    // A static function can share its name, and any function its address.
    const bool agrees = (found && found->start == listed && found->name == probe.name) ||
                        kallsyms.AddressOf(probe.name) == listed;
    ++(agrees ? same : other);
  }
  if (other > same / 10) return Evidence::kAgainst;
  return same > 1 ? Evidence::kFor : Evidence::kNone;
}

// Linux perf ends the kernel's map at _edata or _etext. Without them, it ends at the first module.
KernelSymbols::Evidence KernelSymbols::WeighLength(const SymbolTable& kallsyms,
                                                   uint64_t slide) const {
  const Map& kernel = tasks_.kernel();
  const uint64_t length = tasks_.stated_kernel_length();
  const RuntimeAddress end = kernel.start + length;
  if (kernel.page_offset == 0 || length == 0 || length > kMaxKernelSize ||
      tasks_.modules().Find(end) != nullptr) {
    return Evidence::kNone;
  }
  const uint64_t listed = Raw(end) - slide;
  if (kallsyms.AddressOf("_etext") != listed && kallsyms.AddressOf("_edata") != listed) {
    return Evidence::kAgainst;
  }
  // A length that the linker rounded up is the same in many builds.
  return listed % kPageSize != 0 ? Evidence::kFor : Evidence::kNone;
}

void KernelSymbols::LoadKallsyms() {
  if (std::exchange(is_loaded_, true)) return;
  Diagnostics& diagnostics = context_.diagnostics;
  const SymbolTable* const kallsyms = store_.FindKallsyms(diagnostics);
  if (kallsyms == nullptr) return;
  const std::optional<uint64_t> slide =
      Slide(tasks_.kernel(), [&](std::string_view name) { return kallsyms->AddressOf(name); });
  if (!context_.options.allow_mismatched_build_id) {
    if (!slide) return diagnostics.Add(kUncheckedKallsyms, {.count = 0});
    const auto [worst, best] =
        std::minmax({WeighProbes(*kallsyms, *slide), WeighLength(*kallsyms, *slide)});
    if (worst == Evidence::kAgainst) return diagnostics.Add(kOtherKernel, {.count = 0});
    // A kernel at the very same address is taken for the same boot.
    if (slide != 0 && best != Evidence::kFor) {
      return diagnostics.Add(kUncheckedKallsyms, {.count = 0});
    }
  }
  kallsyms_ = kallsyms;
  kallsyms_slide_ = slide.value_or(0);
  if (kallsyms_slide_ == 0) return;
  text_start_ = kallsyms->AddressOf("_stext").value_or(0);
  text_end_ = kallsyms->AddressOf("_etext").value_or(text_start_ + kMaxKernelSize);
}

// Modules move from boot to boot even where the kernel does not. A page of stubs may come first.
const SymbolTable* KernelSymbols::KallsymsOfModule(const Map& module) {
  LoadKallsyms();
  if (kallsyms_ == nullptr) return nullptr;
  const auto [entry, is_new] = fitting_modules_.try_emplace(&module);
  if (is_new) {
    const std::optional<uint64_t> first = kallsyms_->AddressOf(NameKey(module.file->path));
    entry->second = first && *first - Raw(module.start) < 2 * kPageSize;
  }
  return entry->second ? kallsyms_ : nullptr;
}

}  // namespace tracemill::perf
