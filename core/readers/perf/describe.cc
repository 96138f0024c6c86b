#include "readers/perf/describe.h"

#include <array>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

constexpr uint64_t kNanosecondsPerSecond = 1'000'000'000;

std::string ClockOf(const Recording& recording) {
  if (const std::string_view name = recording.Meta("clockid"); !name.empty())
    return std::string(name);
  const Attr& attr = recording.attrs().all().front();
  if (!attr.Has(AttrFlag::kUseClockId)) return "perf";
  switch (attr.clock_id) {
    case 0:
      return "realtime";
    case 1:
      return "monotonic";
    case 4:
      return "monotonic_raw";
    case 7:
      return "boottime";
    default:
      return "other";
  }
}

std::optional<Nanoseconds> UnixTimeOf(const Recording& recording) {
  if (uint64_t seconds = 0; absl::SimpleAtoi(recording.Meta("timestamp"), &seconds)) {
    return Nanoseconds{seconds * kNanosecondsPerSecond};
  }
  const auto wall = ReadField<Nanoseconds>(recording.ReadFeature(Feature::kClockData), 8);
  return wall == Nanoseconds{} ? std::nullopt : std::optional(wall);
}

void AddFacts(const Recording& recording, Summary& summary) {
  const auto add = [&](std::string_view label, std::string_view value) {
    if (!value.empty()) summary.facts.push_back({std::string(label), std::string(value)});
  };
  add("App", recording.Meta("app_package_name"));
  add("App type", recording.Meta("app_type"));
  add("Android version", recording.Meta("android_version"));
  add("Android build", recording.Meta("android_build_fingerprint"));
  add("Kernel", recording.ReadFeatureString(Feature::kOsRelease));
  add("CPU", recording.ReadFeatureString(Feature::kCpuDescription));
  add("Recorder version", recording.ReadFeatureString(Feature::kVersion));
  add("Recorder version", recording.Meta("simpleperf_version"));
}

}  // namespace

void Describe(const Recording& recording, Summary& summary) {
  // By Recorder.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kFormatAndSystem{
      {{"Linux perf recording", "Linux"},
       {"simpleperf recording", "Android"},
       {"hiperf recording", "OpenHarmony"}}};
  std::tie(summary.format, summary.system) = kFormatAndSystem[Raw(recording.recorder())];
  summary.product_props = recording.Meta("product_props");
  summary.device = absl::StrReplaceAll(summary.product_props, {{":", " "}});
  if (summary.device.empty()) summary.device = recording.ReadFeatureString(Feature::kHostName);
  summary.architecture = recording.architecture();
  summary.command = absl::StrJoin(recording.command(), " ");
  summary.app_version = recording.Meta("app_versioncode");
  summary.unix_time = UnixTimeOf(recording);
  summary.clock = ClockOf(recording);
  AddFacts(recording, summary);
}

}  // namespace tracemill::perf
