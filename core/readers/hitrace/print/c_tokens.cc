#include "readers/hitrace/print/c_tokens.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "base/scan.h"

namespace tracemill::hitrace {
namespace {

constexpr std::string_view kTwoCharacterSigns[] = {
    "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};

}  // namespace

bool IsNameCharacter(char c) {
  return absl::ascii_isalnum(static_cast<unsigned char>(c)) || c == '_';
}

// The kernel has resolved most escapes already, so a backslash that is left may be plain text.
std::string Unescape(std::string_view text) {
  std::string plain;
  return absl::CUnescape(text, &plain) ? plain : std::string(text);
}

void Tokens::Advance() {
  rest_ = absl::StripLeadingAsciiWhitespace(rest_);
  text_ = {};
  if (rest_.empty()) {
    kind_ = Kind::kEnd;
  } else if (rest_[0] == '"' || rest_[0] == '\'') {
    ReadQuoted(rest_[0]);
  } else if (IsNameCharacter(rest_[0])) {
    text_ = {rest_.begin(), std::ranges::find_if_not(rest_, IsNameCharacter)};
    rest_.remove_prefix(text_.size());
    kind_ = Kind::kName;
    if (scan::IsDigit(text_[0])) ReadNumber();
  } else {
    text_ = rest_.substr(0, std::ranges::contains(kTwoCharacterSigns, rest_.substr(0, 2)) ? 2 : 1);
    rest_.remove_prefix(text_.size());
    kind_ = Kind::kSign;
  }
}

void Tokens::ReadNumber() {
  std::string_view digits = text_;
  int base = digits.starts_with('0') ? 8 : 10;
  if (scan::Skip(digits, "0x") || scan::Skip(digits, "0X")) base = 16;
  const char* const end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number_, base);
  const std::string suffix = absl::AsciiStrToLower(std::string_view(stop, end));
  const bool is_valid = error == std::errc() && suffix.find_first_not_of("ul") == std::string::npos;
  kind_ = is_valid ? Kind::kNumber : Kind::kInvalid;

  // The first type that holds it, as C has them: a decimal one is unsigned only if it says so.
  const auto longs = std::ranges::count(suffix, 'l');
  const uint8_t least_size = longs == 0 ? 4 : (longs == 1 ? long_size_ : 8);
  for (const IntType type : {IntType{4, true}, {4, false}, {8, true}, {8, false}}) {
    number_type_ = type;
    const bool is_allowed = suffix.contains('u') ? !type.is_signed : type.is_signed || base != 10;
    const int bits = (8 * type.size) - (type.is_signed ? 1 : 0);
    if (type.size >= least_size && is_allowed && std::bit_width(number_) <= bits) break;
  }
}

void Tokens::ReadQuoted(char quote) {
  size_t end = 1;
  while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
  kind_ = end < rest_.size() ? Kind::kString : Kind::kInvalid;
  text_ = rest_.substr(1, end - 1);
  rest_.remove_prefix(std::min(end + 1, rest_.size()));
  if (quote == '\'' && kind_ == Kind::kString) {
    kind_ = Kind::kNumber;
    number_ = static_cast<uint8_t>(Unescape(text_)[0]);
    number_type_ = {};
  }
}

bool Tokens::Take(std::string_view text) {
  if ((kind_ != Kind::kSign && kind_ != Kind::kName) || text_ != text) return false;
  Advance();
  return true;
}

std::string_view Tokens::TakeName() {
  if (kind_ != Kind::kName) return {};
  const std::string_view name = text_;
  Advance();
  return name;
}

std::string Tokens::TakeString() {
  std::string text;
  for (; kind_ == Kind::kString; Advance()) text += Unescape(text_);
  return text;
}

}  // namespace tracemill::hitrace
