#pragma once

#include <optional>
#include <string_view>

#include "base/diagnostics.h"
#include "readers/perf/map_table.h"
#include "readers/perf/record.h"
#include "symbols/binary_image.h"
#include "symbols/symbol_store.h"
#include "symbols/symbol_table.h"

namespace tracemill::perf {

// The kernel's names by run-time address, and what they tell of where it and its modules were put.
class KernelSymbols {
 public:
  // `embedded` may be null.
  KernelSymbols(const SymbolTable* embedded, SymbolStore& store, Diagnostics& diagnostics)
      : embedded_(embedded), store_(store), diagnostics_(diagnostics) {}

  // Takes a KERNEL_SYMBOL record.
  void Absorb(const Record& record);

  // From the recording, or else from a kallsyms file. `map` is `kernel` or a module.
  std::optional<Symbol> Find(const Map& kernel, const Map& map, RuntimeAddress address);

  // What address randomisation added to the addresses of vmlinux; nothing if it cannot be told.
  std::optional<uint64_t> SlideOf(const Map& kernel, BinaryImage& vmlinux);

  // The same for a module's .text.
  std::optional<uint64_t> SlideOfModule(const Map& kernel, const Map& module, BinaryImage& image);

  bool is_recorded() const {
    return !recorded_.empty() || (embedded_ != nullptr && !embedded_->empty());
  }

 private:
  void LoadKallsyms(const Map& kernel);
  template <typename AddressOf>
  std::optional<uint64_t> Slide(const Map& kernel, AddressOf address_of) const;

  const SymbolTable* embedded_;
  SymbolTable recorded_;
  SymbolStore& store_;
  Diagnostics& diagnostics_;
  bool is_loaded_ = false;
  const SymbolTable* kallsyms_ = nullptr;
  uint64_t kallsyms_slide_ = 0;  // If it is not 0, the file is from another boot.
};

}  // namespace tracemill::perf
