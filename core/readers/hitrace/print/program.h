// A `print fmt`, compiled for a stack machine that prints as it goes.
//
// The stack holds integers, and ranges of the record as end << 32 | begin. Jumps only go forward,
// so a run takes no more steps than there are instructions.
#pragma once

#include <string>
#include <vector>

#include "readers/hitrace/print/c_types.h"

namespace tracemill::hitrace {

// The operands are listed with the top of the stack last.
enum class Op : uint8_t {
  kConstant,      // Pushes `value`.
  kField,         // Pushes the integer of `type` at offset `value`.
  kDynamicRange,  // Pushes the range that the field at `value` names, moved by `size`.
  kElement,       // range, index: pushes that element, of `type`.
  kCharacter,     // index: pushes that character of the text.
  kAdvance,       // range, count: moves its begin by so many elements of `type`.
  kConvert,       // integer: makes it `type`.
  kJump,          // Skips `size` instructions.
  kJumpIfZero,    // integer: likewise.

  // left, right: both are taken as `type`, but for a shift's count.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kEqual,
  kUnequal,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,

  kPrintText,          // Prints the text: `size` characters from `value`.
  kPrintString,        // range
  kPrintFixedString,   // Prints the string in the range `value`.
  kPrintStringAt,      // Prints the string at the offset that the 16 bits at `value` give.
  kPrintKernelString,  // address
  kPrintCharacter,     // integer
  kPrintDecimal,       // integer, as `type`
  kPrintHex,           // Likewise.
  kPrintInteger,       // width, precision, integer: by the Style in `size`, in base `value`.
  kPrintSymbol,        // address: with its offset if `value` is 1.
  kPrintSymbolic,      // integer: by the table of `size` names from `value`.
  kPrintFlags,         // integer: likewise. The name before the table is the separator.
  kPrintBytes,         // range, count: in hex, parted by the character `value` unless it is 0.
  kPrintArray,         // range, count, element size
  kPrintBitmask,       // range
  kPrintThreadName,    // tid
  kPrintSchedInfo,     // range: with the two last numbers if `value` is 1.
  kStartColumn,        // Pushes the size of the output.
  kEndColumn,          // width, precision, start: fits what was printed since, by the Style.

  // Each adds an EventField with the key `size`.
  kGiveText,    // What was printed since the last one.
  kGiveNumber,  // integer, as `type`
  kGiveField,   // The integer of `type` at offset `value`.
};

// The flags of a conversion.
enum Style : uint8_t {
  kLeftAligned = 1,
  kZeroPadded = 2,
  kWithBase = 4,
  kWithPlus = 8,
  kWithBlank = 16,
  kUpperCase = 32,
};

struct Instruction {
  Op op;
  IntType type;
  uint32_t size = 0;
  uint64_t value = 0;
};

using Code = std::vector<Instruction>;

struct NamedValue {
  uint64_t value;
  std::string name;
};

struct Program {
  static constexpr size_t kMaxSize = 4096;  // In instructions and names together.
  static constexpr int64_t kMaxWidth = 1024;

  Code code;
  // Gives the same as `field_count` fields, and prints no keys or numbers. Empty if it cannot.
  Code field_code;
  size_t field_count = 0;
  std::string text;
  std::vector<NamedValue> names;
  bool is_plain = false;  // The text and the names are printable ASCII.
};

// One of the operations on two integers. Division by zero gives zero.
uint64_t Calculate(Op op, IntType type, uint64_t left, uint64_t right);

}  // namespace tracemill::hitrace
