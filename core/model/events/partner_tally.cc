#include "model/events/partner_tally.h"

#include "model/events/mark.h"

namespace tracemill {
namespace {

constexpr Problem kNoEnd{"marks.no-end", Severity::kNote, "begin marks have no end",
                         "They were open when the trace stopped, or their ends were lost."};
constexpr Problem kNoBegin{"marks.no-begin", Severity::kNote, "end marks have no begin",
                           "They began before the trace did, or their begins were lost."};
constexpr Problem kNoFinish{"marks.no-finish", Severity::kNote, "async start marks have no finish",
                            "They were open when the trace stopped, or were started twice."};
constexpr Problem kNoStart{"marks.no-start", Severity::kNote, "async finish marks have no start",
                           "They started before the trace did. FFRT also writes finishes alone."};

}  // namespace

void PartnerTally::AddOther(const TraceEvent& mark) {
  if (mark.body.starts_with('C')) return;
  const Mark parsed = ParseMark(mark.body);
  if (parsed.kind == MarkKind::kAsyncStart && async_.Open(parsed, mark) == nullptr) {
    ++(async_.is_full() ? excess_starts_ : ignored_starts_);
  }
  if (parsed.kind == MarkKind::kAsyncFinish && !async_.Close(parsed)) {
    excess_starts_ > 0 ? --excess_starts_ : ++stray_finishes_;
  }
}

void PartnerTally::Report(Diagnostics& diagnostics) const {
  const auto report = [&diagnostics](const Problem& problem, uint64_t count) {
    if (count > 0) diagnostics.Add(problem, {.count = count});
  };
  uint64_t unended = 0;
  for (const auto& [tid, depth] : depths_.entries()) unended += depth;
  report(kNoEnd, unended);
  report(kNoBegin, stray_ends_);
  report(kNoFinish, async_.size() + ignored_starts_);
  report(kNoStart, stray_finishes_);
}

}  // namespace tracemill
