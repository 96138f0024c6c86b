#pragma once

#include <string>
#include <string_view>

#include "readers/hitrace/print/c_types.h"

namespace tracemill::hitrace {

bool IsNameCharacter(char c);

// Walks the tokens of C source. A copy can look ahead.
class Tokens {
 public:
  enum class Kind : uint8_t { kEnd, kInvalid, kName, kNumber, kString, kSign };

  Tokens(std::string_view source, uint8_t long_size) : rest_(source), long_size_(long_size) {
    Advance();
  }

  Kind kind() const { return kind_; }
  std::string_view text() const { return text_; }  // Of a string: between the quotes, as written.
  uint64_t number() const { return number_; }
  IntType number_type() const { return number_type_; }

  void Advance();

  // Advances if the token is this sign or name.
  bool Take(std::string_view text);

  // Empty if the token is no name.
  std::string_view TakeName();

  // Adjacent literals as one, with their escapes resolved.
  std::string TakeString();

 private:
  void ReadNumber();
  void ReadQuoted(char quote);

  std::string_view rest_;
  uint8_t long_size_;
  Kind kind_ = Kind::kEnd;
  std::string_view text_;
  uint64_t number_ = 0;
  IntType number_type_;
};

// The text of a string literal, given what stands between its quotes.
std::string Unescape(std::string_view text);

}  // namespace tracemill::hitrace
