#pragma once

#include <optional>
#include <vector>

#include "base/types.h"
#include "symbols/unwind/rule.h"

namespace tracemill {

// .ARM.exidx and .ARM.extab, the unwind tables of 32-bit ARM. They describe a function only between
// its prologue and its epilogue.
class ArmTable {
 public:
  struct Section {
    std::vector<std::byte> bytes;
    uint32_t address = 0;
  };

  ArmTable(Section index, Section entries)
      : index_(std::move(index)), entries_(std::move(entries)) {}

  std::optional<UnwindRule> RuleAt(uint64_t address) const;

 private:
  std::optional<std::vector<std::byte>> InstructionsOf(size_t entry) const;
  uint32_t TargetOf(size_t offset) const;

  Section index_;
  Section entries_;
};

}  // namespace tracemill
