// The calls of worker/browser/view_core.ts. Functions cross as labels, which are a view's own.
#include <emscripten/bind.h>

#include <algorithm>
#include <functional>
#include <string>

#include "absl/strings/str_cat.h"
#include "js_value.h"
#include "view_binding.h"
#include "views/hot_code.h"
#include "views/timeline_queries.h"

namespace tracemill {
namespace {

using emscripten::val;

Span SpanOf(const val& span) {
  return {span["begin"].as<double>(), span["end"].as<double>(), span["grain"].as<double>()};
}

RowRange RowsOf(const val& rows) {
  return {rows["first"].as<uint32_t>(), rows["count"].as<uint32_t>()};
}

val DescribeRow(const FunctionRow& row) {
  return JsObject().Set("id", Raw(row.label)).Set("self", row.self).Set("total", row.total).Build();
}

template <typename Item>
std::span<const Item> FirstOf(const std::vector<Item>& items, size_t limit) {
  return std::span(items).first(std::min(items.size(), limit));
}

void SetWindow(ViewBinding& self, uint64_t begin, uint64_t end) {
  self.data().timeline().SetWindow(Nanoseconds{begin}, Nanoseconds{end});
}

void SetLens(ViewBinding& self, const std::string& measure, const val& thread,
             const std::string& search) {
  const std::vector<Measure>& measures = self.data().profile().measures;
  Lens lens{.measure = static_cast<size_t>(std::ranges::find(measures, measure, &Measure::name) -
                                           measures.begin())};
  if (!thread.isNull()) lens.thread = {thread["pid"].as<int32_t>(), thread["tid"].as<int32_t>()};
  self.explorer().SetLens(lens);
  self.explorer().search().SetText(search);
}

val DescribeLabel(ViewBinding& self, uint32_t index) {
  const Labels& labels = self.explorer().labels();
  const LabelId label{index};
  return JsObject()
      .Set("name", labels.name(label))
      .Set("binary", labels.binary(label))
      .Set("module", labels.module(label))
      .Set("file", labels.file(label))
      .Set("line", labels[label].line)
      .Build();
}

uint32_t FindLabel(ViewBinding& self, const std::string& name, const std::string& binary) {
  return Raw(self.explorer().labels().Find(name, binary));
}

val SumUp(ViewBinding& self) {
  const SearchTotals matches = self.explorer().SumMatches();
  return JsObject()
      .Set("total", self.explorer().total())
      .Set("matchCount", matches.function_count)
      .Set("matchWeight", matches.weight)
      .Build();
}

// The span is in shares of the whole width, which the caller does not know yet.
val FindFlameBoxes(ViewBinding& self, bool is_inverted, uint32_t focus, const val& shares,
                   const val& rows) {
  FlameGraph& flame = self.explorer().Flame({.is_inverted = is_inverted, .focus = LabelId{focus}});
  const Span span = SpanOf(shares);
  const double total = flame.total();
  flame.FindBoxes({span.begin * total, span.end * total, span.grain * total}, RowsOf(rows),
                  self.boxes());
  return JsObject().Set("width", total).Set("rowCount", flame.row_count()).Build();
}

// `top` is the row of the chart that the track's first row is on.
bool FindTrackBoxes(ViewBinding& self, bool in_detail, uint32_t track, uint32_t top,
                    const val& span, const val& rows) {
  const size_t known = self.boxes().size();
  const bool is_coarse =
      FindTimelineBoxes(self.timeline(in_detail), track, SpanOf(span), RowsOf(rows),
                        self.explorer().labels(), self.explorer().search(), self.boxes());
  for (Box& box : std::span(self.boxes()).subspan(known)) box.row += top;
  return is_coarse;
}

val DescribeActivity(ViewBinding& self, const val& tracks, uint32_t count) {
  return JsArray(
      MeasureActivity(self.data().timeline(), emscripten::vecFromJSArray<uint32_t>(tracks), count),
      std::identity());
}

val FindSlice(ViewBinding& self, const val& tracks, const val& from, bool backward) {
  const SlicePlace start{from["begin"].as<double>(), from["track"].as<uint32_t>(),
                         from["row"].as<uint32_t>(), from["end"].as<double>()};
  const auto found =
      FindNextSlice(self.data().timeline(), emscripten::vecFromJSArray<uint32_t>(tracks), start,
                    backward, self.explorer().search());
  if (!found) return val::null();
  return JsObject()
      .Set("begin", found->begin)
      .Set("end", found->end)
      .Set("track", found->track)
      .Set("row", found->row)
      .Build();
}

// Only those that match, while there is a search.
val ListFunctions(ViewBinding& self, uint8_t column, bool is_reversed, const val& range) {
  Search& search = self.explorer().search();
  std::vector<FunctionRow> rows = self.explorer().Ranked(FunctionColumn{column});
  if (!search.empty())
    std::erase_if(rows, [&](const FunctionRow& row) { return !search.Matches(row.label); });
  if (is_reversed) std::ranges::reverse(rows);
  const RowRange wanted = RowsOf(range);
  const auto shown = FirstOf(rows, size_t{wanted.first} + wanted.count)
                         .subspan(std::min<size_t>(wanted.first, rows.size()));
  return JsObject().Set("rowCount", rows.size()).Set("rows", JsArray(shown, DescribeRow)).Build();
}

val SumFunction(ViewBinding& self, uint32_t label) {
  return DescribeRow(self.explorer().RowOf(LabelId{label}));
}

val ListNeighbors(ViewBinding& self, uint32_t label, uint32_t limit) {
  const Neighbors neighbors = self.explorer().NeighborsOf(LabelId{label});
  return JsObject()
      .Set("callers", JsArray(FirstOf(neighbors.callers, limit), DescribeRow))
      .Set("callerCount", neighbors.callers.size())
      .Set("callees", JsArray(FirstOf(neighbors.callees, limit), DescribeRow))
      .Set("calleeCount", neighbors.callees.size())
      .Build();
}

val DescribeHotFunction(const HotFunction& function) {
  return JsObject().Set("id", Raw(function.label)).Set("heat", function.heat).Build();
}

val DescribeHotRange(const HotRange& hot) {
  return JsObject()
      .Set("id", Raw(hot.label))
      .Set("first", absl::StrCat(absl::Hex(Raw(hot.range.first))))
      .Set("last", absl::StrCat(absl::Hex(Raw(hot.range.last))))
      .Set("count", hot.range.count)
      .Set("heat", hot.heat)
      .Build();
}

val ListHotCode(ViewBinding& self, bool by_passes, uint32_t limit) {
  Search& search = self.explorer().search();
  const auto is_hidden = [&](const auto& hot) {
    return !search.empty() && !search.Matches(hot.label);
  };
  const Heat heat = by_passes ? Heat::kPasses : Heat::kInstructions;
  const Model& model = self.model();
  return JsArray(
      FindHotCode(self.data().branches(), heat, self.explorer().labels()), [&](HotBinary hot) {
        std::erase_if(hot.functions, is_hidden);
        std::erase_if(hot.ranges, is_hidden);
        return JsObject()
            .Set("path", model.strings[model.binaries[hot.binary].path])
            .Set("heat", hot.heat)
            .Set("hasInstructions", hot.has_instructions)
            .Set("functionCount", hot.functions.size())
            .Set("functions", JsArray(FirstOf(hot.functions, limit), DescribeHotFunction))
            .Set("rangeCount", hot.ranges.size())
            .Set("ranges", JsArray(FirstOf(hot.ranges, limit), DescribeHotRange))
            .Build();
      });
}

}  // namespace

EMSCRIPTEN_BINDINGS(view) {
  emscripten::class_<ViewBinding>("View")
      .constructor<JobBinding&>()
      .function("setWindow", &SetWindow)
      .function("keepSlicesIn", &ViewBinding::KeepSlicesIn)
      .function("beginDetail", &ViewBinding::BeginDetail)
      .function("stepDetail", &ViewBinding::StepDetail)
      .function("outline", &DescribeOutline)
      .function("setLens", &SetLens)
      .function("describeLabel", &DescribeLabel)
      .function("findLabel", &FindLabel)
      .function("sumUp", &SumUp)
      .function("findFlameBoxes", &FindFlameBoxes)
      .function("findTrackBoxes", &FindTrackBoxes)
      .function("takeBoxes", &ViewBinding::TakeBoxes)
      .function("activity", &DescribeActivity)
      .function("findSlice", &FindSlice)
      .function("listFunctions", &ListFunctions)
      .function("sumFunction", &SumFunction)
      .function("listNeighbors", &ListNeighbors)
      .function("listHotCode", &ListHotCode);
}

}  // namespace tracemill
