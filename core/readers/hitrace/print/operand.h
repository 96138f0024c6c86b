// Compiled expressions, and C's rules for putting them together. Whatever cannot be evaluated away
// from the kernel is invalid, and so is all that is made from it.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "readers/hitrace/print/program.h"

namespace tracemill::hitrace {

inline constexpr uint32_t kRecordEnd = UINT16_MAX;  // Of a range that runs on to the last byte.

struct Operand {
  enum class Kind : uint8_t {
    kInvalid,
    kInteger,  // Its code pushes it.
    kRange,    // A pointer into the record. Its code pushes it.
    kText,     // Its code prints it.
  };

  Kind kind = Kind::kInvalid;
  IntType type;  // Of the integer, or of the range's elements.
  Code code;
  uint16_t array_size = 0;  // For sizeof; 0 if it is no array field.
  bool is_record = false;   // REC itself.
  bool is_opaque = false;   // A pointer to something of unknown size.

  bool ok() const { return kind != Kind::kInvalid; }
  std::optional<uint64_t> constant() const;
  bool is_literal() const { return code.size() == 1 && code[0].op == Op::kPrintText; }
};

Operand Constant(uint64_t value, IntType type = {});
Operand Range(uint32_t begin, uint32_t end, IntType element);
Operand Literal(std::string_view text, Program& program);

// The code of the operands, each of which must be of the kind given, and then `instruction`.
struct Input {
  Operand::Kind kind;
  const Operand& operand;
};
Operand Apply(Operand::Kind result, std::initializer_list<Input> inputs,
              const Instruction& instruction);

Operand Convert(Operand operand, IntType type);
Operand Binary(Op op, Operand left, const Operand& right);
Operand Truth(Operand operand);  // 0 or 1.
Operand Element(const Operand& array, const Operand& index);
Operand Choose(const Operand& condition, Operand if_true, Operand if_false);

// What %s makes of it.
Operand AsString(Operand operand);

// One text and then the other.
Operand Join(Operand first, const Operand& second);

}  // namespace tracemill::hitrace
