#include "readers/hitrace/print/c_types.h"

#include <algorithm>

#include "base/scan.h"

namespace tracemill::hitrace {
namespace {

constexpr uint8_t kLikeLong = 0;

struct NamedType {
  std::string_view name;
  IntType type;
};

// Char is unsigned on Arm, and on every kernel from 6.2.
constexpr NamedType kNamedTypes[] = {
    {"char", {1, false}},           {"bool", {1, false}},
    {"_Bool", {1, false}},          {"short", {2, true}},
    {"pid_t", {4, true}},           {"uid_t", {4, false}},
    {"gid_t", {4, false}},          {"gfp_t", {4, false}},
    {"dev_t", {4, false}},          {"fmode_t", {4, false}},
    {"umode_t", {2, false}},        {"loff_t", {8, true}},
    {"sector_t", {8, false}},       {"ktime_t", {8, true}},
    {"blk_opf_t", {4, false}},      {"size_t", {kLikeLong, false}},
    {"ssize_t", {kLikeLong, true}}, {"uintptr_t", {kLikeLong, false}},
};

// Such as u8, __s16, __le32 and uint64_t.
std::optional<IntType> SizedType(std::string_view word) {
  scan::Skip(word, "__");
  const bool is_signed = scan::Skip(word, "s") || scan::Skip(word, "int");
  if (!is_signed && !scan::Skip(word, "uint") && !scan::Skip(word, "u") &&
      !scan::Skip(word, "le") && !scan::Skip(word, "be")) {
    return std::nullopt;
  }
  const uint64_t bits = scan::TakeDigits(word).value_or(0);
  if (bits % 8 != 0 || !IsIntSize(bits / 8) || (!word.empty() && word != "_t")) return std::nullopt;
  return IntType{.size = static_cast<uint8_t>(bits / 8), .is_signed = is_signed};
}

}  // namespace

IntType CommonType(IntType a, IntType b) {
  a = a.Promoted();
  b = b.Promoted();
  if (a.size != b.size) return a.size > b.size ? a : b;
  return {.size = a.size, .is_signed = a.is_signed && b.is_signed};
}

std::optional<IntType> IntTypeNamed(std::string_view words, uint8_t long_size) {
  IntType type;
  std::optional<bool> is_signed;
  int longs = 0;
  while (!words.empty()) {
    const std::string_view word = scan::TakeUntil(words, ' ');
    const auto* const named = std::ranges::find(kNamedTypes, word, &NamedType::name);
    if (word == "enum") return IntType();
    if (word == "signed" || word == "unsigned") {
      is_signed = word == "signed";
    } else if (word == "long") {
      type.size = ++longs == 1 ? kLikeLong : 8;
    } else if (named != std::end(kNamedTypes)) {
      type = named->type;
    } else if (const std::optional<IntType> sized = SizedType(word)) {
      type = *sized;
    } else if (!word.empty() && word != "int" && word != "const" && word != "volatile") {
      return std::nullopt;
    }
  }
  return IntType{.size = type.size == kLikeLong ? long_size : type.size,
                 .is_signed = is_signed.value_or(type.is_signed)};
}

}  // namespace tracemill::hitrace
