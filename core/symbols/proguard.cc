#include "symbols/proguard.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/scan.h"

namespace tracemill {
namespace {

constexpr std::string_view kArrow = " -> ";
constexpr size_t kMaxLeadingLines = 16;
constexpr size_t kMaxAlternatives = 4;

struct ClassLine {
  std::string_view original;
  std::string_view short_name;
};

// "original -> short:"
std::optional<ClassLine> ParseClassLine(std::string_view line) {
  if (!line.ends_with(':') || line.starts_with('#')) return std::nullopt;
  line.remove_suffix(1);
  const std::string_view original = scan::TakeWord(line);
  if (scan::TakeWord(line) != "->") return std::nullopt;
  const std::string_view short_name = scan::TakeWord(line);
  if (short_name.empty() || !line.empty()) return std::nullopt;
  return ClassLine{original, short_name};
}

// The text value of `key` in one of R8's comments, which are flat JSON objects.
std::string_view ValueInComment(std::string_view comment, std::string_view key) {
  const size_t at = comment.find(absl::StrCat("\"", key, "\":"));
  if (at == std::string_view::npos) return {};
  comment.remove_prefix(at + key.size() + 3);
  comment.remove_prefix(std::min(comment.size(), comment.find('"') + 1));
  return comment.substr(0, comment.find('"'));
}

// "java.lang.String[]" gives "[Ljava/lang/String;".
std::string Descriptor(std::string_view type) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kPrimitives{
      {{"void", "V"},
       {"boolean", "Z"},
       {"byte", "B"},
       {"char", "C"},
       {"short", "S"},
       {"int", "I"},
       {"long", "J"},
       {"float", "F"},
       {"double", "D"}}};
  std::string dimensions;
  for (; type.ends_with("[]"); type.remove_suffix(2)) dimensions += '[';
  for (const auto& [name, letter] : kPrimitives) {
    if (type == name) return absl::StrCat(dimensions, letter);
  }
  return absl::StrCat(dimensions, "L", absl::StrReplaceAll(type, {{".", "/"}}), ";");
}

std::string Signature(std::string_view parameters, std::string_view return_type) {
  std::string signature = "(";
  for (const std::string_view type : absl::StrSplit(parameters, ',', absl::SkipEmpty())) {
    signature += Descriptor(absl::StripAsciiWhitespace(type));
  }
  return absl::StrCat(signature, ")", Descriptor(return_type));
}

// Lines with one range are an inline chain, whose last is the method that was compiled.
template <typename Methods>
bool IsInlined(const Methods& named, size_t index) {
  return index + 1 < named.size() && !named[index].lines.empty() &&
         named[index].lines == named[index + 1].lines;
}

bool HaveSameLines(std::string_view a, std::string_view b) {
  const auto next = [](std::string_view& text) {
    std::string_view line;
    while (line.empty() && !text.empty()) line = scan::TakeLine(text);
    return line;
  };
  while (!a.empty() || !b.empty()) {
    if (next(a) != next(b)) return false;
  }
  return true;
}

}  // namespace

bool ProguardMapping::Recognize(std::string_view head) {
  for (size_t others = 0; !head.empty() && others <= kMaxLeadingLines;) {
    const std::string_view line = scan::TakeLine(head);
    if (ParseClassLine(line)) return true;
    if (!line.empty() && !line.starts_with('#')) ++others;
  }
  return false;
}

size_t ProguardMapping::Add(std::string text) {
  size_t conflicts = 0;
  std::optional<ClassLine> open;
  std::string_view rest = texts_.emplace_back(std::move(text));
  std::string_view body;  // From the end of the open class's line.
  const auto close = [&](size_t size_after) {
    if (!open) return;
    const Class type{.original = open->original,
                     .members = body.substr(0, body.size() - size_after)};
    const auto [entry, is_new] = classes_.try_emplace(open->short_name, type);
    Class& known = entry->second;
    if (is_new || known.is_ambiguous) return;
    known.is_ambiguous =
        known.original != type.original || !HaveSameLines(known.members, type.members);
    conflicts += known.is_ambiguous ? 1 : 0;
  };
  while (!rest.empty()) {
    const size_t size_before = rest.size();
    if (const auto line = ParseClassLine(scan::TakeLine(rest))) {
      close(size_before);
      open = line;
      body = rest;
    }
  }
  close(0);
  return conflicts;
}

// "[a:b:]type [class.]name(parameters)[:c[:d]] -> short"
std::optional<ProguardMapping::Method> ProguardMapping::ParseMethod(std::string_view line) {
  const size_t arrow = line.rfind(kArrow);
  const size_t open = line.find('(');
  const size_t close = line.find(')');
  if (arrow == std::string_view::npos || open >= close || close > arrow) return std::nullopt;
  std::string_view head = line.substr(0, open);
  const std::string_view lines = head.substr(0, head.rfind(':') + 1);
  head.remove_prefix(lines.size());
  const std::string_view return_type = scan::TakeWord(head);
  if (head.empty()) return std::nullopt;
  return Method{.short_name = line.substr(arrow + kArrow.size()),
                .return_type = return_type,
                .name = head,
                .parameters = line.substr(open + 1, close - open - 1),
                .lines = lines};
}

std::vector<ProguardMapping::Method> ProguardMapping::ParseMethods(std::string_view members) {
  std::vector<Method> methods;
  bool follows_method = false;
  while (!members.empty()) {
    const std::string_view line = absl::StripLeadingAsciiWhitespace(scan::TakeLine(members));
    if (line.empty()) continue;
    if (line.starts_with('#')) {
      if (!follows_method) continue;
      const std::string_view id = ValueInComment(line, "id");
      if (line.contains("com.android.tools.r8.synthesized")) methods.back().is_synthesized = true;
      if (id == "com.android.tools.r8.residualsignature") {
        methods.back().residual_signature = ValueInComment(line, "signature");
      }
      continue;
    }
    const std::optional<Method> method = ParseMethod(line);
    follows_method = method.has_value();
    if (method) methods.push_back(*method);
  }
  std::ranges::stable_sort(methods, {}, &Method::short_name);
  return methods;
}

std::span<const ProguardMapping::Method> ProguardMapping::MethodsNamed(
    const Class& type, std::string_view short_name) {
  if (!type.methods) type.methods = ParseMethods(type.members);
  return std::ranges::equal_range(*type.methods, short_name, {}, &Method::short_name);
}

const ProguardMapping::Class* ProguardMapping::FindClass(std::string_view name) const {
  const auto found = classes_.find(name);
  return found == classes_.end() || found->second.is_ambiguous ? nullptr : &found->second;
}

std::optional<std::string> ProguardMapping::OriginalName(std::string_view qualified_name) const {
  const size_t dot = qualified_name.rfind('.');
  const Class* type =
      dot == std::string_view::npos ? nullptr : FindClass(qualified_name.substr(0, dot));
  if (type == nullptr) return std::nullopt;
  const std::string_view short_name = qualified_name.substr(dot + 1);
  const std::span<const Method> named = MethodsNamed(*type, short_name);
  const auto qualify = [type](std::string_view name) {
    return name.contains('.') ? std::string(name) : absl::StrCat(type->original, ".", name);
  };

  // A method can have many lines, of which only one need be marked.
  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  const auto key_of = [](const Method& line) {
    return Key(line.return_type, line.name, line.parameters);
  };
  std::set<Key> synthesized;
  for (const Method& line : named) {
    if (line.is_synthesized) synthesized.insert(key_of(line));
  }

  std::vector<std::string> names;
  std::string_view outermost;
  for (size_t i = 0; i < named.size() && names.size() <= kMaxAlternatives; ++i) {
    if (!synthesized.contains(key_of(named[i]))) outermost = named[i].name;
    if (IsInlined(named, i) || outermost.empty()) continue;
    std::string name = qualify(std::exchange(outermost, std::string_view()));
    if (std::ranges::find(names, name) == names.end()) names.push_back(std::move(name));
  }
  if (names.empty() || names.size() > kMaxAlternatives) return qualify(short_name);
  return absl::StrJoin(names, "|");
}

JavaMethod ProguardMapping::OriginalMethod(const JavaMethod& method) const {
  JavaMethod original{method.class_name, method.name, OriginalSignature(method.signature)};
  const Class* type = FindClass(method.class_name);
  if (type == nullptr) return original;
  original.class_name = type->original;

  const std::span<const Method> named = MethodsNamed(*type, method.name);
  const Method* match = nullptr;
  const Method* first = nullptr;
  bool are_all_one = true;
  for (size_t i = 0; i < named.size() && match == nullptr; ++i) {
    const Method& line = named[i];
    if (IsInlined(named, i)) continue;
    if (first == nullptr) first = &line;
    are_all_one = are_all_one && line.name == first->name && line.parameters == first->parameters;
    if (line.residual_signature.empty()
            ? Signature(line.parameters, line.return_type) == original.signature
            : line.residual_signature == method.signature) {
      match = &line;
    }
  }
  // Older versions of R8 drop unused parameters without saying so.
  if (match == nullptr && are_all_one) match = first;
  if (match == nullptr) return original;

  const size_t dot = match->name.rfind('.');
  if (dot != std::string_view::npos) original.class_name = match->name.substr(0, dot);
  original.name = match->name.substr(dot + 1);
  original.signature = Signature(match->parameters, match->return_type);
  return original;
}

std::string ProguardMapping::OriginalSignature(std::string_view signature) const {
  std::string original;
  while (true) {
    const size_t begin = signature.find('L');
    const size_t end = signature.find(';', begin);
    if (end == std::string_view::npos) return absl::StrCat(original, signature);
    const std::string name =
        absl::StrReplaceAll(signature.substr(begin + 1, end - begin - 1), {{"/", "."}});
    const Class* type = FindClass(name);
    absl::StrAppend(&original, signature.substr(0, begin),
                    type != nullptr ? Descriptor(type->original)
                                    : std::string(signature.substr(begin, end + 1 - begin)));
    signature.remove_prefix(end + 1);
  }
}

std::string_view ProguardMapping::SourceFile(std::string_view class_name) const {
  const Class* type = FindClass(class_name);
  for (std::string_view rest = type != nullptr ? type->members : ""; !rest.empty();) {
    const std::string_view line = absl::StripLeadingAsciiWhitespace(scan::TakeLine(rest));
    if (!line.empty() && !line.starts_with('#')) break;
    if (ValueInComment(line, "id") == "sourceFile") return ValueInComment(line, "fileName");
  }
  return {};
}

}  // namespace tracemill
