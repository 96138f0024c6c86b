// The grammar of the marks that programs write: OpenHarmony's from 3.2 to 6.x, and Android's.
//
//   B|pid|NAME[|LT[|args]]                   begin
//   E[|pid[|LT]]                             end
//   S|pid|NAME|N[|LT[|category[|args]]]      async start; F finishes it. Up to 5.0, "NAME N"
//   C|pid|NAME|N[|LT]                        counter. Up to 5.0, "NAME N"
//   I|pid|NAME      N|pid|track|NAME         instants
//   G|pid|track|NAME|N      H|pid|track|N    async start and finish on a named track
//
// OpenHarmony's NAME is "H:", an optional "[chain,span,parent]#", and free text. LT is a level
// letter and two digits for each tag. Spellings mix within a file, so each mark is read by itself.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/scan.h"
#include "model/events/event_stream.h"

namespace tracemill {

inline constexpr std::string_view kUnnamedSlice = "[unnamed]";

enum class MarkKind : uint8_t {
  kText,  // Anything else that a program wrote.
  kBegin,
  kEnd,
  kAsyncStart,
  kAsyncFinish,
  kCounter,
  kInstant,
};

// Views into a mark's body.
struct Mark {
  MarkKind kind = MarkKind::kText;
  int32_t pid = 0;
  int64_t value = 0;           // N: a counter's value, or what pairs a start with its finish.
  std::string_view head;       // "X|pid|".
  std::string_view full_name;  // With its chain id.
  std::string_view chain;
  std::string_view track;
  std::string_view level_and_tags;
  std::string_view category;
  std::string_view arguments;
  std::string_view tail;  // Of S, F and C: N and all that follows.

  // The name alone. `buffer` holds it if a chain id has to be cut out.
  std::string_view Name(std::string& buffer) const;

  // The same, for a slice: never empty.
  std::string_view Title(std::string& buffer) const;

  std::string_view Level() const;  // Such as "info".
  std::string Tags() const;        // The numbers of the tag bits, such as "5,38".
};

Mark ParseMark(std::string_view body);

// Begins and ends are most of a trace. These tell them without parsing the rest.
inline bool IsBegin(std::string_view body) {
  if (!scan::StartsWith(body, "B|")) return false;
  size_t at = 2;
  while (at < body.size() && scan::IsDigit(body[at])) ++at;
  return at > 2 && at < body.size() && body[at] == '|';
}
inline bool IsEnd(std::string_view body) {
  return scan::StartsWith(body, "E|") || scan::Equal(body, "E");
}

inline bool IsBegin(const TraceEvent& mark) {
  return mark.body_id != BodyId::kNone ? mark.body[0] == 'B' : IsBegin(mark.body);
}

std::string EndMark(int32_t pid);

// The spelling that Perfetto takes: a part of `body`, or else written into `buffer`.
std::string_view SpellForViewers(std::string_view body, std::string& buffer);

}  // namespace tracemill
