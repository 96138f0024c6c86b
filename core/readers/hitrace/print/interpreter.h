#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/types.h"
#include "model/events/event_stream.h"
#include "readers/hitrace/print/program.h"
#include "symbols/symbol_table.h"

namespace tracemill::hitrace {

// What a file says of the kernel, besides its records.
struct KernelTables {
  absl::flat_hash_map<int32_t, std::string> thread_names;
  absl::flat_hash_map<uint64_t, std::string> strings;  // By address.
  SymbolTable symbols;
};

class Interpreter {
 public:
  explicit Interpreter(const KernelTables& kernel) : kernel_(kernel), stack_(Program::kMaxSize) {}

  // Prints a record, and returns the size of the text. What lies outside the record reads as zero.
  // Given room for `fields`, it runs the program's field code.
  size_t Run(const Program& program, Bytes record, uint32_t cpu, std::span<char> room,
             std::span<EventField> fields = {});

  // Whether the last run is known to have printed only printable ASCII.
  bool was_plain() const { return was_plain_; }

 private:
  const KernelTables& kernel_;
  std::vector<uint64_t> stack_;
  bool was_plain_ = false;
};

}  // namespace tracemill::hitrace
