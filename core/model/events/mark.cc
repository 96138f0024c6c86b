#include "model/events/mark.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/scan.h"

namespace tracemill {
namespace {

constexpr std::string_view kOhosPrefix = "H:";
constexpr size_t kNone = std::string_view::npos;

bool IsLevelAndTags(std::string_view field) {
  return field.size() >= 3 && field.size() % 2 == 1 &&
         (field[0] == 'D' || field[0] == 'I' || field[0] == 'C' || field[0] == 'M') &&
         std::ranges::all_of(field.substr(1), scan::IsDigit);
}

std::string_view ChainOf(std::string_view name) {
  if (!scan::Skip(name, "H:[")) return {};
  const std::string_view chain = name.substr(0, name.find_first_not_of("0123456789abcdef,"));
  const bool fits =
      name.substr(chain.size()).starts_with("]#") && std::ranges::count(chain, ',') == 2;
  return fits ? chain : std::string_view();
}

void ParseBegin(std::string_view text, Mark& mark) {
  mark.kind = MarkKind::kBegin;
  mark.full_name = text;
  if (!scan::StartsWith(text, kOhosPrefix)) return;
  std::string_view rest = text;
  scan::TakeUntil(rest, '|');
  while (!rest.empty()) {
    const size_t bar = text.size() - rest.size() - 1;
    if (const std::string_view field = scan::TakeUntil(rest, '|'); IsLevelAndTags(field)) {
      mark.full_name = scan::TrimRight(text.substr(0, bar));
      mark.level_and_tags = field;
      mark.arguments = rest;
      return;
    }
  }
}

// Where the separator before N is. Names can hold blanks, bars and numbers, and so can arguments.
size_t FindValue(std::string_view text) {
  for (size_t bar = text.find('|'); bar != kNone; bar = text.find('|', bar + 1)) {
    std::string_view rest = text.substr(bar + 1);
    if (!scan::TakeInteger(rest)) continue;
    if (rest.empty() || (scan::Skip(rest, "|") && IsLevelAndTags(scan::TakeUntil(rest, '|')))) {
      return bar;
    }
  }
  const size_t blank = text.rfind(' ');
  if (blank != kNone && scan::ToInteger(text.substr(blank + 1))) return blank;
  // Android allows further fields after a plain name and its number.
  std::string_view rest = text;
  const size_t bar = scan::TakeUntil(rest, '|').size();
  return !scan::StartsWith(text, kOhosPrefix) && scan::ToInteger(scan::TakeUntil(rest, '|'))
             ? bar
             : kNone;
}

void ParseValued(MarkKind kind, std::string_view text, Mark& mark) {
  const size_t separator = FindValue(text);
  if (separator == kNone || separator == 0) return;
  mark.kind = kind;
  mark.full_name = text.substr(0, separator);
  mark.tail = text.substr(separator + 1);
  std::string_view rest = mark.tail;
  mark.value = scan::ToInteger(scan::TakeUntil(rest, '|')).value_or(0);
  if (std::string_view after = rest; IsLevelAndTags(scan::TakeUntil(after, '|'))) {
    mark.level_and_tags = scan::TakeUntil(rest, '|');
  }
  mark.category = scan::TakeUntil(rest, '|');
  mark.arguments = rest;
}

void ParseOnTrack(MarkKind kind, std::string_view text, Mark& mark) {
  const size_t last_bar = text.rfind('|');
  if (last_bar == kNone) return;
  const std::optional<int64_t> value = scan::ToInteger(text.substr(last_bar + 1));
  if (!value) return;
  mark.kind = kind;
  mark.value = *value;
  mark.full_name = text.substr(0, last_bar);
  mark.track = scan::TakeUntil(mark.full_name, '|');
}

void ParseAfterHead(char letter, std::string_view text, Mark& mark) {
  switch (letter) {
    case 'B':
      ParseBegin(text, mark);
      break;
    case 'E':
      if (IsLevelAndTags(text)) mark.level_and_tags = text;
      break;
    case 'S':
      ParseValued(MarkKind::kAsyncStart, text, mark);
      break;
    case 'F':
      ParseValued(MarkKind::kAsyncFinish, text, mark);
      break;
    case 'C':
      ParseValued(MarkKind::kCounter, text, mark);
      break;
    case 'G':
      ParseOnTrack(MarkKind::kAsyncStart, text, mark);
      break;
    case 'H':
      ParseOnTrack(MarkKind::kAsyncFinish, text, mark);
      break;
    case 'N':
      mark.track = scan::TakeUntil(text, '|');
      [[fallthrough]];
    case 'I':
      mark.kind = MarkKind::kInstant;
      mark.full_name = text;
      break;
    default:
      break;
  }
}

}  // namespace

std::string_view Mark::Name(std::string& buffer) const {
  if (chain.empty()) return full_name;
  buffer = kOhosPrefix;
  buffer += full_name.substr(std::string_view("H:[]#").size() + chain.size());
  return buffer;
}

std::string_view Mark::Title(std::string& buffer) const {
  return full_name.empty() ? kUnnamedSlice : Name(buffer);
}

std::string_view Mark::Level() const {
  if (level_and_tags.starts_with('D')) return "debug";
  if (level_and_tags.starts_with('I')) return "info";
  if (level_and_tags.starts_with('C')) return "critical";
  return level_and_tags.starts_with('M') ? "commercial" : "";
}

std::string Mark::Tags() const {
  std::string tags;
  for (size_t at = 1; at + 1 < level_and_tags.size(); at += 2) {
    if (at > 1) tags += ',';
    if (level_and_tags[at] != '0') tags += level_and_tags[at];
    tags += level_and_tags[at + 1];
  }
  return tags;
}

Mark ParseMark(std::string_view body) {
  Mark mark;
  if (IsEnd(body)) mark.kind = MarkKind::kEnd;
  if (body.size() < 3 || body[1] != '|') return mark;
  std::string_view text = body.substr(2);
  uint64_t pid = 0;
  for (; !text.empty() && scan::IsDigit(text[0]); text.remove_prefix(1)) {
    pid = (pid * 10) + static_cast<uint64_t>(text[0] - '0');
  }
  if (text.size() == body.size() - 2) return mark;
  mark.pid = static_cast<int32_t>(pid);
  if (!scan::Skip(text, "|")) return mark;
  mark.head = body.substr(0, body.size() - text.size());
  ParseAfterHead(body[0], text, mark);
  mark.chain = ChainOf(mark.full_name);
  return mark;
}

std::string EndMark(int32_t pid) { return absl::StrCat("E|", static_cast<uint32_t>(pid)); }

std::string_view SpellForViewers(std::string_view body, std::string& buffer) {
  if (body.size() < 3 || body[0] == 'B') return body;
  if (body[0] == 'E') {
    const bool is_bare = body[1] == '|' && body.back() == '|' &&
                         std::ranges::all_of(body.substr(2, body.size() - 3), scan::IsDigit);
    return body.substr(0, body.size() - (is_bare ? 1 : 0));
  }
  const Mark mark = ParseMark(body);
  if (mark.tail.empty()) return body;
  // Each thread writes a chain id of its own, so a start and its finish would not pair with it.
  if (const std::string_view name = mark.Name(buffer); mark.chain.empty()) buffer = name;
  std::ranges::replace(buffer, '|', '_');
  buffer.insert(0, mark.head);
  buffer += '|';
  buffer += mark.tail;
  return buffer;
}

}  // namespace tracemill
