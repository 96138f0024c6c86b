// How to get from a frame to its caller: what every kind of unwind table is translated to.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "symbols/machine.h"

namespace tracemill {

// The DWARF numbers of the registers that unwinding turns on.
struct CallingConvention {
  uint8_t word_size;
  uint8_t stack_pointer;
  uint8_t frame_pointer;
  uint8_t return_address;  // On x86 it is no real register, and holds the pc.
  bool has_link_register;
};

constexpr std::optional<CallingConvention> ConventionOf(Machine machine) {
  switch (machine) {
    case Machine::kX86:
      return CallingConvention{4, 4, 5, 8, false};
    case Machine::kX8664:
      return CallingConvention{8, 7, 6, 16, false};
    case Machine::kArm:
      return CallingConvention{4, 13, 11, 14, true};
    case Machine::kArm64:
      return CallingConvention{8, 31, 29, 30, true};
    default:
      return std::nullopt;
  }
}

// A value in terms of the registers of the frame that is left.
struct Formula {
  static constexpr uint8_t kCfa = 0xff;  // As a base: the stack pointer before the call.

  enum class Kind : uint8_t { kUnchanged, kUndefined, kSum, kExpression };

  Kind kind = Kind::kUnchanged;
  bool is_address = false;  // The value is stored where the sum or the expression points.
  uint8_t base = kCfa;
  int32_t offset = 0;
  std::string_view expression;  // Points into the table.

  bool operator==(const Formula&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Formula& formula) {
    return Hash::combine(std::move(hash), formula.base, formula.offset, formula.expression);
  }

  static Formula Sum(uint8_t base, int32_t offset) { return {Kind::kSum, false, base, offset}; }
  static Formula StoredAt(uint8_t base, int32_t offset) { return {Kind::kSum, true, base, offset}; }
};

struct UnwindRule {
  // Nearly all registers are in the frame, and take the short way.
  void Restore(uint8_t target, const Formula& formula) {
    if (formula == Formula::StoredAt(Formula::kCfa, formula.offset)) {
      saved.emplace_back(target, formula.offset);
    } else {
      computed.emplace_back(target, formula);
    }
  }

  bool operator==(const UnwindRule&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const UnwindRule& rule) {
    return Hash::combine(std::move(hash), rule.cfa, rule.return_address, rule.saved, rule.computed);
  }

  Formula cfa;
  Formula return_address;        // Undefined in the outermost frame.
  bool is_signal_frame = false;  // The caller was interrupted, and made no call.
  absl::InlinedVector<std::pair<uint8_t, int32_t>, 6> saved;  // Registers, by offset from the CFA.
  std::vector<std::pair<uint8_t, Formula>> computed;
};

inline UnwindRule OutermostRule() { return {.return_address = {Formula::Kind::kUndefined}}; }

// At a function's first instruction.
inline UnwindRule RuleOnEntry(const CallingConvention& convention) {
  const uint8_t stack_pointer = convention.stack_pointer;
  if (convention.has_link_register) {
    return {Formula::Sum(stack_pointer, 0), Formula::Sum(convention.return_address, 0)};
  }
  return {Formula::Sum(stack_pointer, convention.word_size), Formula::StoredAt(stack_pointer, 0)};
}

}  // namespace tracemill
