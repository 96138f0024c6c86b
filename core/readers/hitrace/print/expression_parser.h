#pragma once

#include <optional>
#include <string_view>

#include "readers/hitrace/print/c_tokens.h"
#include "readers/hitrace/print/event_format.h"
#include "readers/hitrace/print/operand.h"

namespace tracemill::hitrace {

// Compiles the arguments of a print format: C expressions over REC, the record.
class ExpressionParser {
 public:
  static constexpr int kMaxNesting = 200;

  ExpressionParser(Tokens& tokens, const EventFormat& format, uint8_t long_size, Program& program)
      : tokens_(tokens),
        format_(format),
        long_type_{.size = long_size, .is_signed = false},
        program_(program) {}

  // A comma and the expression after it.
  Operand ParseArgument() { return tokens_.Take(",") ? Parse() : Operand(); }

 private:
  struct Type {
    std::optional<IntType> integer;  // Itself, or what it points to.
    bool is_pointer = false;
    bool is_bool = false;
  };

  Operand Parse();
  Operand ParseBinary(int least_precedence);
  Operand ParseUnary();
  Operand ParsePrefixed();
  Operand ParsePostfix();
  Operand ParsePrimary();
  Operand ParseSizeOf();
  Operand ParseMember();
  std::optional<Type> TakeTypeInParentheses();
  Operand Cast(Operand operand, const Type& type) const;
  Operand Nested(Operand (ExpressionParser::*parse)());
  Operand Closed(Operand operand, std::string_view sign);

  // The kernel's helper functions, in helper_calls.cc. Each starts after the parenthesis.
  Operand ParseCall(std::string_view name);
  Operand ParseFieldCall(std::string_view name);
  Operand ParseHongMengCall(std::string_view name);
  Operand ParseTable(Op op, const Operand& value);
  std::optional<std::string> TextOf(const Operand& literal) const;

  Tokens& tokens_;
  const EventFormat& format_;
  IntType long_type_;
  Program& program_;
  int nesting_ = 0;
};

// The value of a scalar field, or the range of any other.
Operand ReadField(const Field& field);

}  // namespace tracemill::hitrace
