#include "readers/perf/kernel_symbols.h"

#include <algorithm>
#include <utility>

#include "base/byte_reader.h"
#include "symbols/text_symbols.h"

namespace tracemill::perf {
namespace {

// A symbol of no stated size is not believed further than this.
constexpr uint64_t kMaxFunctionSize = uint64_t{1} << 20;
// Each costs a search of a whole table.
constexpr size_t kMaxProbes = 16;

constexpr std::string_view kCopyKallsyms = "Copy /proc/kallsyms as root, before the next reboot.";
constexpr Problem kOtherBoot{"perf.kallsyms-other-boot", Severity::kWarning,
                             "kallsyms is from another boot: it names no module, and the kernel "
                             "rightly only if that is the same build",
                             kCopyKallsyms};
constexpr Problem kUncheckedKallsyms{"perf.kallsyms-unchecked", Severity::kNote,
                                     "the recording does not say where the kernel was loaded, so "
                                     "kallsyms was taken to be of the same boot",
                                     kCopyKallsyms};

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

void KernelSymbols::Absorb(const Record& record) {
  ByteReader in(record.body);
  recorded_ = ParseKallsyms(in.TakeText(in.Read<uint32_t>()));
}

std::optional<Symbol> KernelSymbols::Find(const Map& kernel, const Map& map,
                                          RuntimeAddress address) {
  const bool is_module = map.file->role != MappedFile::Role::kKernel;
  const uint64_t floor = is_module ? Raw(map.start) : 0;
  if (auto symbol = FindWithin(&recorded_, Raw(address), floor)) return symbol;
  if (auto symbol = FindWithin(embedded_, Raw(address), floor)) return symbol;
  LoadKallsyms(kernel);
  if (is_module && kallsyms_slide_ != 0) return std::nullopt;  // Modules move on their own.
  return FindWithin(kallsyms_, Raw(address) - kallsyms_slide_, floor);
}

// Compares one symbol whose run-time address the recording gives with its address in a file.
template <typename AddressOf>
std::optional<uint64_t> KernelSymbols::Slide(const Map& kernel, AddressOf address_of) const {
  const std::string_view reference = std::string_view(kernel.file->path).substr(kKernelPath.size());
  if (!reference.empty() && kernel.page_offset != 0) {
    if (const auto address = address_of(reference)) return kernel.page_offset - *address;
  } else if (kernel.start != RuntimeAddress{}) {
    if (const auto address = address_of("_stext")) return Raw(kernel.start) - *address;
  }
  for (const SymbolTable* table : {&recorded_, embedded_}) {
    for (size_t index = 0; table != nullptr && index < std::min(table->size(), kMaxProbes);
         ++index) {
      const Symbol symbol = (*table)[index];
      if (const auto address = address_of(symbol.name)) return symbol.start - *address;
    }
  }
  return std::nullopt;
}

std::optional<uint64_t> KernelSymbols::SlideOf(const Map& kernel, BinaryImage& vmlinux) {
  return Slide(kernel, [&](std::string_view name) {
    std::optional<ElfAddress> address = vmlinux.SymbolAddress(name);
    if (!address && name == "_text") address = vmlinux.SectionAddress(".head.text");
    if (!address && (name == "_text" || name == "_stext"))
      address = vmlinux.SectionAddress(".text");
    return address.transform([](ElfAddress value) { return Raw(value); });
  });
}

std::optional<uint64_t> KernelSymbols::SlideOfModule(const Map& kernel, const Map& module,
                                                     BinaryImage& image) {
  LoadKallsyms(kernel);
  const SymbolTable* const kallsyms = kallsyms_slide_ == 0 ? kallsyms_ : nullptr;
  for (const SymbolTable* table : {&std::as_const(recorded_), embedded_, kallsyms}) {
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

void KernelSymbols::LoadKallsyms(const Map& kernel) {
  if (std::exchange(is_loaded_, true)) return;
  kallsyms_ = store_.FindKallsyms(diagnostics_);
  if (kallsyms_ == nullptr) return;
  const std::optional<uint64_t> slide =
      Slide(kernel, [&](std::string_view name) { return kallsyms_->AddressOf(name); });
  kallsyms_slide_ = slide.value_or(0);
  if (slide != 0) diagnostics_.Add(slide ? kOtherBoot : kUncheckedKallsyms, {.count = 0});
}

}  // namespace tracemill::perf
