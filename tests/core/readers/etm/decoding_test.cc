#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "readers/etm/clock.h"
#include "readers/etm/pacer.h"
#include "readers/etm/speculation.h"
#include "tests/core/readers/etm/capture.h"

namespace tracemill::etm {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr uint64_t kStart = 0x10000;
constexpr uint32_t kNop = 0xd503201f;
constexpr uint32_t kReturn = 0xd65f03c0;
constexpr uint32_t kSkipOne = 0x14000002;
constexpr uint8_t kTaken = 0xf7;
constexpr uint8_t kNotTaken = 0xf6;

// A sync, trace on and an address with context at kStart, and then `packets`.
Capture CaptureOf(std::vector<uint32_t> code, const std::vector<uint8_t>& packets) {
  std::vector<uint8_t> bytes = {0, 0, 0,    0, 0, 0, 0, 0, 0, 0, 0, 0x80, 1,
                                0, 4, 0x85, 0, 0, 1, 0, 0, 0, 0, 0, 0x30};
  bytes.insert(bytes.end(), packets.begin(), packets.end());
  const Bytes view = std::as_bytes(std::span(bytes));
  return {kPlainUnit, {view.begin(), view.end()}, [code = std::move(code)](uint64_t address) {
            const Bytes all = std::as_bytes(std::span(code));
            return address - kStart < all.size() ? Code{ElfAddress{kStart}, all} : Code{};
          }};
}

TEST(Walker, StopsAtAnUnconditionalBranchNotTakenUntilTheNextAddress) {
  const Capture capture =
      CaptureOf({kSkipOne, kNop, kReturn}, {kNotTaken, kTaken, 0x95, 2, kTaken});
  FlatTarget target(capture.memory);
  TraceTally tally;
  const Ranges ranges = WalkCapture(capture, target, tally);
  EXPECT_THAT(ranges.counts, ElementsAre(Pair(std::tuple(kStart + 8, kStart + 12, true), 1)));
  EXPECT_EQ(target.cache().mismatches(), 1U);
  EXPECT_EQ(tally.placeless_atoms, 1U);
}

TEST(Walker, GoesOnAtTheSyncAfterABadPacket) {
  Capture capture = CaptureOf({kReturn}, {kTaken, 0x08, kTaken, kTaken});
  const Capture again = CaptureOf({}, {kTaken});
  capture.bytes.insert(capture.bytes.end(), again.bytes.begin(), again.bytes.end());
  for (const Route route : {Route::kPacketReader, Route::kFullDecoder}) {
    FlatTarget target(capture.memory);
    TraceTally tally;
    EXPECT_THAT(WalkCapture(capture, target, tally, route).counts,
                ElementsAre(Pair(std::tuple(kStart, kStart + 4, true), 2)));
    EXPECT_EQ(tally.bad_packets, 1U);
  }
}

TEST(FullDecoder, GivesTheTimestampAfterTheLastBranch) {
  Capture capture = CaptureOf({kReturn}, {kTaken, 0x2d, 1, 2, 77});  // Commit 1, timestamp.
  capture.unit.idr8 = 8;
  capture.unit.configr &= ~0x80c0U;
  FlatTarget target(capture.memory);
  TraceTally tally;
  std::vector<FlowEvent> events;
  Walker walker(capture.unit, {}, target, tally, &events);
  const auto decoder = FullDecoder::Create(capture.unit, walker, tally);
  decoder->Feed(capture.bytes);
  EXPECT_FALSE(std::ranges::contains(events, FlowKind::kTimestamp, &FlowEvent::kind));
  decoder->End();
  ASSERT_EQ(events.back().kind, FlowKind::kTimestamp);
  EXPECT_EQ(events.back().value, 77U);
}

TEST(Speculation, ResolvesEachKindOfPacketAsOpenCsdDoes) {
  constexpr uint32_t kSkipIfEqual = 0x54000040;
  // After five atoms: the packet, and how many atoms are then left to commit.
  const std::pair<std::vector<uint8_t>, uint8_t> cases[] = {
      {{0x2e, 2}, 3}, {{0x2f, 2}, 3}, {{0x30}, 5}, {{0x31}, 6}, {{0x32}, 7},
      {{0x33}, 6},    {{0x34}, 4},    {{0x36}, 6}, {{0x38}, 3}, {{0x3b}, 3}};
  for (auto [packets, left] : cases) {
    packets.insert(packets.begin(), 0xd7);
    packets.insert(packets.end(), {0x2d, left});
    Capture capture = CaptureOf(std::vector(32, kSkipIfEqual), packets);
    capture.unit.idr8 = 16;
    FlatTarget target(capture.memory);
    TraceTally tally;
    std::vector<bool> expected;
    for (const auto& [range, count] :
         WalkCapture(capture, target, tally, Route::kFullDecoder).counts)
      expected.push_back(std::get<bool>(range));
    ASSERT_EQ(expected.size(), left);

    std::vector<Packet> room;
    Speculation speculation;
    EXPECT_THAT(speculation.Resolve(PacketReader(capture.unit, tally).Read(capture.bytes, room)),
                IsEmpty());
    std::vector<bool> atoms;
    for (const Packet& packet : speculation.Rest()) {
      if (packet.atom_count > 0) atoms.push_back(packet.atoms != 0);
    }
    EXPECT_EQ(atoms, expected);
  }
}

TEST(Walker, WalksNoMoreInstructionsForAnAtomThanTheLimit) {
  for (const uint32_t excess : {0, 1}) {
    std::vector<uint32_t> code(BlockCache::kMaxInstructions + excess, kNop);
    code.back() = kReturn;
    const Capture capture = CaptureOf(code, {kTaken});
    FlatTarget target(capture.memory);
    TraceTally tally;
    EXPECT_EQ(WalkCapture(capture, target, tally).counts.size(), 1 - excess);
    EXPECT_EQ(target.cache().overruns(), excess);
  }
}

TEST(Walker, TakesAnyBytesInAnyPiecesAlike) {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::vector<uint32_t> code(64);
    for (uint32_t& word : code)
      word = std::array{kNop, kReturn, kSkipOne, 0x54ffffa1U, 0x94000005U}[random() % 5];
    std::vector<uint8_t> packets(60);
    for (uint8_t& byte : packets) {
      byte = std::array<uint8_t, 8>{
          kTaken, 0xff, 0x95, 2, 6, 4, 0x90, static_cast<uint8_t>(random())}[random() % 8];
    }
    const Capture capture = CaptureOf(code, packets);
    FlatTarget whole(capture.memory);
    FlatTarget bytewise(capture.memory);
    TraceTally tally;
    EXPECT_EQ(WalkCapture(capture, whole, tally).counts,
              WalkCapture(capture, bytewise, tally, Route::kPacketReader, 1).counts);
  }
}

TimePoint At(uint64_t ticks, uint64_t nanoseconds) { return {ticks, Nanoseconds{nanoseconds}}; }

TEST(Clock, FitsALineBelowRecordsThatCameLate) {
  const Clock clock = Clock::From(
      {.ends = {At(100, 9'000'000), At(200, 5'008'000), At(500, 7'000'000), At(900, 5'036'000)}},
      nullptr, {});
  EXPECT_EQ(clock.basis(), Clock::Basis::kFitted);
  EXPECT_DOUBLE_EQ(clock.ticks_per_second(), 25e6);
  EXPECT_EQ(clock.TimeOf(500), Nanoseconds{5'020'000});
}

TEST(Clock, ConvertsTicksWhoseProductPasses64Bits) {
  const TimeConversion conversion{.shift = 22, .multiplier = 40 << 22, .zero = 7};
  const Clock clock = Clock::From({.start = At(uint64_t{1} << 44, 0)}, &conversion, 1000);
  EXPECT_EQ(clock.basis(), Clock::Basis::kStated);
  EXPECT_EQ(clock.TimeOf((uint64_t{1} << 44) + 1), Nanoseconds{(uint64_t{40} << 44) + 47});
}

TEST(Clock, SaysWhenItHasToAssume) {
  const ClockSurvey one_point{.ends = {At(100, 9'000'000)}};
  EXPECT_EQ(Clock::From(one_point, nullptr, {}).basis(), Clock::Basis::kAssumed);
  EXPECT_EQ(Clock::From(one_point, nullptr, 1'000'000).TimeOf(99), Nanoseconds{8'999'000});
  EXPECT_FALSE(Clock::From({}, nullptr, 1'000'000).has_timestamps());
}

// One tick is a nanosecond. Gives the times of the arrivals.
std::vector<uint64_t> Paced(const std::vector<FlowEvent>& events) {
  const Clock clock = Clock::From({.start = At(1, 0)}, nullptr, 1'000'000'000);
  Pace pace;
  Pacer pacer(clock, pace, {});
  pacer.waiting() = events;
  pacer.PaceStamped();
  EXPECT_THAT(pacer.waiting(), IsEmpty());
  std::vector<uint64_t> times;
  for (const etm::Run& run : pacer.runs()) {
    for (const FlowEvent& event : run.events) {
      if (event.kind == FlowKind::kArrive) times.push_back(event.value);
    }
  }
  return times;
}

constexpr FlowEvent kResume{.value = 1, .kind = FlowKind::kResume};
FlowEvent Arrival(uint64_t instructions) { return {.instructions = instructions}; }
FlowEvent Stamp(uint64_t instructions, uint64_t ticks) {
  return {.instructions = instructions, .value = ticks, .kind = FlowKind::kTimestamp};
}

TEST(Pacer, SpreadsTimeOverInstructions) {
  EXPECT_THAT(Paced({Stamp(0, 1000), kResume, Arrival(10), Arrival(30), Stamp(60, 1500)}),
              ElementsAre(1050, 1200));
}

TEST(Pacer, GivesSpareTimeToWhereTraceWasOff) {
  EXPECT_THAT(Paced({Stamp(0, 1000),
                     kResume,
                     Arrival(10),
                     {.kind = FlowKind::kPause},
                     {.kind = FlowKind::kTraceOn},
                     kResume,
                     Arrival(0),
                     Stamp(20, 9000)}),
              ElementsAre(1010, 8980));
}

}  // namespace
}  // namespace tracemill::etm
