#include "writers/gecko/gecko_json.h"

#include <algorithm>
#include <charconv>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"

namespace tracemill::gecko {
namespace {

constexpr uint64_t kNanosecondsPerMillisecond = 1'000'000;

// By Category: its name and its colour.
constexpr std::pair<std::string_view, std::string_view> kCategories[] = {
    {"User", "yellow"}, {"Kernel", "orange"}, {"Native", "yellow"}, {"DEX", "green"},
    {"OAT", "green"},   {"Off-CPU", "blue"},  {"Other", "grey"},    {"JIT", "green"}};

constexpr std::string_view kMarkerColumns[] = {"name",  "startTime", "endTime",
                                               "phase", "category",  "data"};
constexpr std::string_view kSampleColumns[] = {"stack", "time", "responsiveness"};
constexpr std::string_view kStackColumns[] = {"prefix", "frame", "category"};
constexpr std::string_view kFrameColumns[] = {"location",       "relevantForJS", "innerWindowID",
                                              "implementation", "optimizations", "line",
                                              "column",         "category",      "subcategory"};

// With "</" escaped, the text is safe inside a script element too.
std::string Quoted(std::string_view text) {
  return absl::StrCat(
      "\"", absl::StrReplaceAll(Printable(text), {{"\\", "\\\\"}, {"\"", "\\\""}, {"</", "<\\/"}}),
      "\"");
}

std::string QuotedOrNull(std::string_view text) { return text.empty() ? "null" : Quoted(text); }

}  // namespace

void Json::Begin(const Summary& input) {
  const auto build = std::ranges::find(input.facts, "Android build", &Fact::label);
  const std::string platform = QuotedOrNull(build == input.facts.end() ? "" : build->value);
  std::string categories;
  for (const auto& [name, color] : kCategories) {
    absl::StrAppend(&categories, categories.empty() ? "" : ",", R"({"name":")", name,
                    R"(","color":")", color, R"(","subcategories":["Other"]})");
  }
  out_.Append(absl::StrCat(
      R"({"meta":{"version":24,"interval":1,"processType":0,"stackwalk":1,"debug":0,"gcpoison":0,)"
      R"("asyncstack":1,"presymbolicated":true,"shutdownTime":null,"markerSchema":[],"startTime":)",
      Raw(input.unix_time.value_or(Nanoseconds{})) / kNanosecondsPerMillisecond, R"(,"product":)",
      Quoted(input.command), R"(,"device":)", QuotedOrNull(input.product_props), R"(,"platform":)",
      platform, R"(,"oscpu":)", platform, R"(,"abi":)", Quoted(input.architecture),
      R"(,"appBuildID":)", QuotedOrNull(input.app_version), R"(,"categories":[)", categories,
      R"(]},"libs":[],"processes":[],"pausedRanges":[],"threads":[)"));
}

void Json::BeginThread(int64_t pid, int64_t tid, std::string_view name) {
  out_.Append(absl::StrCat(std::exchange(has_threads_, true) ? "," : "", R"({"tid":)", tid,
                           R"(,"pid":)", pid, R"(,"name":)", Quoted(name),
                           R"(,"registerTime":0,"unregisterTime":null,"processType":"default")"));
  BeginTable("markers", kMarkerColumns);
  out_.Append("]}");
  BeginTable("samples", kSampleColumns);
}

void Json::AddSample(StackId stack, Nanoseconds time) {
  BeginRow();
  PutStack(stack);
  out_.Put(',');
  PutNumber(Raw(time) / kNanosecondsPerMillisecond);
  // The leading 1 keeps the fraction's zeros, and then gives way to the point.
  char* const point = out_.Reserve(7);
  out_.Commit(std::to_chars(point, point + 7,
                            kNanosecondsPerMillisecond + (Raw(time) % kNanosecondsPerMillisecond))
                  .ptr);
  *point = '.';
  out_.Append(",0]");
}

void Json::EndThread() {
  out_.Append("]}");
  std::vector<FrameId> locations;
  numbers_.resize(stacks_.location_count());
  BeginTable("stackTable", kStackColumns);
  for (uint32_t index = Stacks::kFirstStack; index < stacks_.table().size(); ++index) {
    AddStack(StackId{index}, locations);
  }
  out_.Append("]}");

  BeginTable("frameTable", kFrameColumns);
  for (size_t index = 0; index < locations.size(); ++index) {
    BeginRow();
    PutNumber(index);
    out_.Append(",false,0,null,null,null,null,");
    PutNumber(Raw(stacks_.location(locations[index]).category));
    out_.Append(",0]");
  }
  out_.Append(R"(]},"stringTable":[)");
  for (size_t index = 0; index < locations.size(); ++index) {
    if (index > 0) out_.Put(',');
    out_.Append(Quoted(model_.strings[stacks_.location(locations[index]).text]));
  }
  out_.Append("]}");
}

[[gnu::noinline]] void Json::AddStack(StackId stack, std::vector<FrameId>& locations) {
  const FrameId location = stacks_.table().frame(stack);
  uint32_t& number = numbers_[Raw(location)];
  if (number >= locations.size() || locations[number] != location) {
    number = static_cast<uint32_t>(locations.size());
    locations.push_back(location);
  }
  BeginRow();
  PutStack(stacks_.table().parent(stack));
  out_.Put(',');
  PutNumber(number);
  out_.Append(",0]");
}

void Json::End() {
  out_.Append("]}\n");
  out_.Flush();
}

void Json::BeginTable(std::string_view name, std::span<const std::string_view> columns) {
  out_.Append(absl::StrCat(",\"", name, R"(":{"schema":{)"));
  for (size_t index = 0; index < columns.size(); ++index) {
    out_.Append(absl::StrCat(index > 0 ? ",\"" : "\"", columns[index], "\":", index));
  }
  out_.Append(R"(},"data":[)");
  has_rows_ = false;
}

void Json::BeginRow() {
  if (std::exchange(has_rows_, true)) out_.Put(',');
  out_.Put('[');
}

void Json::PutStack(StackId stack) {
  if (stacks_.table().IsRoot(stack)) {
    out_.Append("null");
  } else {
    PutNumber(Raw(stack) - Stacks::kFirstStack);
  }
}

void Json::PutNumber(uint64_t number) {
  constexpr size_t kMaxDigits = 20;
  char* const at = out_.Reserve(kMaxDigits);
  out_.Commit(std::to_chars(at, at + kMaxDigits, number).ptr);
}

}  // namespace tracemill::gecko
