#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/context.h"
#include "readers/perf/record.h"
#include "readers/perf/task_table.h"
#include "symbols/binary_image.h"
#include "symbols/symbol_store.h"
#include "symbols/symbol_table.h"

namespace tracemill::perf {

// The symbol by which a recording tells where the kernel was loaded.
struct KernelReference {
  std::string_view name;
  uint64_t address = 0;  // At run time. 0 if it is hidden.

  static KernelReference Of(const Map& kernel);
};

// That of a symbol. A stripped vmlinux still tells those of _text and _stext.
std::optional<uint64_t> AddressInVmlinux(BinaryImage& vmlinux, std::string_view name);

// The kernel's names by run-time address, and what they tell of where it and its modules were put.
class KernelSymbols {
 public:
  // `embedded` may be null.
  KernelSymbols(const SymbolTable* embedded, const TaskTable& tasks, SymbolStore& store,
                Context& context)
      : embedded_(embedded), tasks_(tasks), store_(store), context_(context) {}

  // Takes a KERNEL_SYMBOL record.
  void Absorb(const Record& record);

  // From the recording, or else from a kallsyms file that fits it. `map` is the kernel or a module.
  std::optional<Symbol> Find(const Map& map, RuntimeAddress address);

  // What address randomisation added to the addresses of vmlinux; nothing if it cannot be told.
  std::optional<uint64_t> SlideOf(const Map& kernel, BinaryImage& vmlinux);

  // The same for a module's .text.
  std::optional<uint64_t> SlideOfModule(const Map& module, BinaryImage& image);

  bool is_recorded() const {
    return !recorded_.empty() || (embedded_ != nullptr && !embedded_->empty());
  }

 private:
  // What the recording says to a kallsyms file, once that is slid.
  enum class Evidence : uint8_t { kAgainst, kNone, kFor };

  // A few of the kernel's own symbols that the recording has.
  std::vector<Symbol> Probes() const;
  template <typename AddressOf>
  std::optional<uint64_t> Slide(const Map& kernel, AddressOf address_of) const;
  Evidence WeighProbes(const SymbolTable& kallsyms, uint64_t slide) const;
  Evidence WeighLength(const SymbolTable& kallsyms, uint64_t slide) const;
  void LoadKallsyms();
  // Null unless it has the module where the recording has it.
  const SymbolTable* KallsymsOfModule(const Map& module);

  const SymbolTable* embedded_;
  SymbolTable recorded_;
  const TaskTable& tasks_;
  SymbolStore& store_;
  Context& context_;

  bool is_loaded_ = false;
  const SymbolTable* kallsyms_ = nullptr;
  uint64_t kallsyms_slide_ = 0;  // If it is not 0, the file is from another boot,
  uint64_t text_start_ = 0;      // and names only what lies between these addresses of its own.
  uint64_t text_end_ = UINT64_MAX;
  absl::flat_hash_map<const Map*, bool> fitting_modules_;
};

}  // namespace tracemill::perf
