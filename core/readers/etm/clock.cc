#include "readers/etm/clock.h"

#include <algorithm>
#include <array>

#include "absl/numeric/int128.h"
#include "absl/strings/str_cat.h"
#include "readers/etm/packet_reader.h"

namespace tracemill::etm {
namespace {

constexpr size_t kSurveyedBlocks = 32;
constexpr uint64_t kExcerptSize = 64 << 10;
constexpr double kSecond = 1e9;
// Counters run at 1 MHz to 2 GHz. A fit that says otherwise is wrong.
constexpr double kShortestTick = 0.4;
constexpr double kLongestTick = 1100;

constexpr Problem kNoTimestamps{
    "etm.no-timestamps", Severity::kNote,
    "the trace has no timestamps, so each instruction is shown as one nanosecond",
    "For real times, record with --record-timestamp (simpleperf) or cs_etm/timestamp/ (perf)."};
constexpr Problem kFittedRate{"etm.fitted-rate", Severity::kNote,
                              "the rate of the timestamps was fitted to the times of the records",
                              "If you know the rate, give it with --ticks-per-second."};
constexpr Problem kUnknownRate{"etm.unknown-rate", Severity::kWarning,
                               "the rate of the timestamps cannot be told, so times assume 25 MHz",
                               "Give the rate of the system counter with --ticks-per-second."};

// 0 until there is one.
struct Stamps {
  uint64_t first = 0;
  uint64_t last = 0;
};

class StampLane final : public Lane {
 public:
  StampLane(const Unit& unit, TraceInput& input, Stamps& stamps)
      : packets_(unit, input.tally), room_(input.packet_room), stamps_(stamps) {}

  void Feed(Bytes bytes) override {
    for (const Packet& packet : packets_.Read(bytes, room_)) {
      if (packet.kind != PacketKind::kTimestamp) continue;
      if (stamps_.first == 0) stamps_.first = packet.value;
      stamps_.last = packet.value;
    }
  }
  void End(LaneEnd /*end*/) override {}

 private:
  PacketReader packets_;
  std::vector<Packet>& room_;
  Stamps& stamps_;
};

Stamps ReadStamps(TraceInput& input, const AuxBlock& block) {
  Stamps stamps;
  TraceCursor cursor(input, {&block}, [&](const Unit& unit, const AuxBlock& /*block*/) {
    return std::make_unique<StampLane>(unit, input, stamps);
  });
  while (!cursor.done()) cursor.Advance();
  return stamps;
}

AuxBlock HeadOf(AuxBlock block) {
  block.size = std::min(block.size, kExcerptSize);
  return block;
}

AuxBlock TailOf(AuxBlock block) {
  const uint64_t skipped =
      (block.size - HeadOf(block).size) & ~uint64_t{Deformatter::kFrameSize - 1};
  block.offset += skipped;
  block.size -= skipped;
  block.is_excerpt = skipped > 0;
  return block;
}

double Difference(uint64_t later, uint64_t earlier) {
  return static_cast<double>(static_cast<int64_t>(later - earlier));
}

double Slope(const TimePoint& from, const TimePoint& to) {
  return Difference(Raw(to.time), Raw(from.time)) / Difference(to.ticks, from.ticks);
}

// Each record comes some unknown time after its timestamp, so the true line runs below all points.
// Of such lines the closest to them is the edge of their lower hull that spans their mean.
std::optional<double> SlopeBelow(std::span<const TimePoint> sorted) {
  std::vector<TimePoint> hull;
  double mean = 0;
  for (const TimePoint& point : sorted) {
    mean += Difference(point.ticks, sorted.front().ticks) / static_cast<double>(sorted.size());
    if (!hull.empty() && hull.back().ticks == point.ticks) continue;
    while (hull.size() > 1 && Slope(hull.end()[-2], point) <= Slope(hull.end()[-2], hull.back())) {
      hull.pop_back();
    }
    hull.push_back(point);
  }
  for (size_t index = 1; index < hull.size(); ++index) {
    if (Difference(hull[index].ticks, hull[0].ticks) >= mean)
      return Slope(hull[index - 1], hull[index]);
  }
  return std::nullopt;
}

std::optional<double> FitTickLength(const std::optional<TimePoint>& start,
                                    std::span<const TimePoint> ends) {
  if (ends.empty()) return std::nullopt;
  std::optional<double> length = SlopeBelow(ends);
  // Blocks that all end at about one time, as those of a short system-wide trace do, say little.
  if (start && start->time != Nanoseconds{} && start->ticks < ends.front().ticks &&
      ends.back().ticks - ends.front().ticks < ends.front().ticks - start->ticks) {
    length = Slope(*start, ends.front());
    for (const TimePoint& end : ends) length = std::min(*length, Slope(*start, end));
  }
  return length >= kShortestTick && length <= kLongestTick ? length : std::nullopt;
}

Nanoseconds Convert(const TimeConversion& conversion, uint64_t ticks) {
  const uint64_t whole =
      conversion.first_tick + ((ticks - conversion.first_tick) & conversion.mask);
  const absl::uint128 product = absl::uint128(whole) * conversion.multiplier;
  return Nanoseconds{conversion.zero +
                     absl::Uint128Low64(product >> static_cast<int>(conversion.shift))};
}

}  // namespace

ClockSurvey SurveyClock(TraceInput& input) {
  ClockSurvey survey;
  const std::deque<AuxBlock>& blocks = input.index.blocks();
  const size_t count = std::min(blocks.size(), kSurveyedBlocks);
  for (size_t index = 0; index < count; ++index) {
    const AuxBlock& block = blocks[static_cast<size_t>(uint64_t{index} * (blocks.size() - 1) /
                                                       std::max<size_t>(count - 1, 1))];
    if (!input.index.UnitOf(block).has_timestamps()) continue;
    if (!survey.start) {
      const Stamps head = ReadStamps(input, HeadOf(block));
      if (head.first != 0) survey.start = {head.first, block.start_time};
    }
    const Stamps tail = ReadStamps(input, TailOf(block));
    if (tail.last != 0 && block.end_time != Nanoseconds{}) {
      survey.ends.push_back({tail.last, block.end_time});
    }
  }
  // These bytes will be read again.
  input.tally = {};
  input.bytes_read = 0;
  return survey;
}

Clock Clock::From(ClockSurvey survey, const TimeConversion* stated,
                  std::optional<uint64_t> given_rate) {
  Clock clock;
  if (!survey.start && survey.ends.empty()) return clock;
  std::ranges::sort(survey.ends, {},
                    [](const TimePoint& end) { return std::pair(end.ticks, end.time); });
  clock.origin_ = survey.ends.empty() ? *survey.start : survey.ends.front();
  if (stated != nullptr) {
    clock.basis_ = Basis::kStated;
    clock.origin_.time = Convert(*stated, clock.origin_.ticks);
    clock.tick_length_ =
        static_cast<double>(stated->multiplier) / static_cast<double>(uint64_t{1} << stated->shift);
    return clock;
  }
  const std::optional<double> fitted = FitTickLength(survey.start, survey.ends);
  clock.basis_ = given_rate ? Basis::kGiven : fitted ? Basis::kFitted : Basis::kAssumed;
  clock.tick_length_ = clock.basis_ == Basis::kFitted
                           ? *fitted
                           : kSecond / static_cast<double>(given_rate.value_or(kAssumedRate));
  // With no record to line up with, the counter's own zero keeps all times positive.
  if (survey.ends.empty()) clock.origin_ = {};
  for (const TimePoint& end : survey.ends) {
    if (clock.TimeOf(end.ticks) > end.time) clock.origin_ = end;
  }
  if (survey.start && clock.TimeOf(survey.start->ticks) == Nanoseconds{}) clock.origin_ = {};
  return clock;
}

double Clock::ticks_per_second() const { return kSecond / tick_length_; }

Nanoseconds Clock::TimeOf(uint64_t ticks) const {
  constexpr auto kLatest = static_cast<int64_t>(Raw(kLatestTime));
  constexpr auto kFarthest = static_cast<double>(kLatest) / 2;
  const double distance = Difference(ticks, origin_.ticks) * tick_length_;
  const int64_t time = static_cast<int64_t>(Raw(std::min(origin_.time, kLatestTime))) +
                       static_cast<int64_t>(std::clamp(distance, -kFarthest, kFarthest));
  return Nanoseconds{static_cast<uint64_t>(std::clamp<int64_t>(time, 0, kLatest))};
}

void Clock::Describe(Summary& summary, Diagnostics& diagnostics) const {
  if (!has_timestamps()) {
    summary.facts.push_back({"Time", "one nanosecond for each instruction"});
    diagnostics.Add(kNoTimestamps, {.count = 0});
    return;
  }
  // By Basis.
  constexpr std::array<std::string_view, 5> kOrigins = {"", "as the recording states", "as given",
                                                        "fitted to the records", "assumed"};
  const std::string rate = absl::StrCat(ticks_per_second() / 1e6, " MHz");
  summary.facts.push_back(
      {"Time", absl::StrCat("timestamps at ", rate, ", ", kOrigins[Raw(basis_)])});
  if (basis_ == Basis::kFitted) diagnostics.Add(kFittedRate, {.count = 0, .detail = rate});
  if (basis_ == Basis::kAssumed) diagnostics.Add(kUnknownRate, {.count = 0});
}

}  // namespace tracemill::etm
