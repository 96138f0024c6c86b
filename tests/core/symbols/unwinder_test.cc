// What real programs rarely show. tests/node/symbols has the stacks of real runs.
#include "symbols/unwinder.h"

#include <gmock/gmock.h>

#include <map>

#include "symbols/unwind/arm_table.h"
#include "symbols/unwind/expression.h"
#include "symbols/unwind/frame_program.h"

namespace tracemill {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;
using namespace std::string_view_literals;

constexpr uint64_t kStack = 0x7000;
constexpr CallingConvention kX8664 = *ConventionOf(Machine::kX8664);

// An x86-64 process with a page for each place.
class Unwinder : public ::testing::Test, public AddressSpace {
 protected:
  Place Locate(RuntimeAddress address) override { return pages[Raw(address) >> 12]; }

  UnwindEnd Run(const std::vector<uint64_t>& stack, uint64_t frame_pointer = 0) {
    Registers registers{.machine = Machine::kX8664, .pc = 0x1000, .known = 0xc0};
    registers.values[kX8664.stack_pointer] = kStack;
    registers.values[kX8664.frame_pointer] = frame_pointer;
    std::vector<RuntimeAddress> found;
    const UnwindEnd end = Unwind(registers, std::as_bytes(std::span(stack)), *this, found);
    frames.clear();
    for (const RuntimeAddress address : found) frames.push_back(Raw(address));
    return end;
  }

  UnwindRule rule = RuleOnEntry(kX8664);
  const UnwindRule outermost = OutermostRule();
  std::map<uint64_t, Place> pages{{1, {Kind::kKnown, &rule}},
                                  {2, {Kind::kKnown, &outermost}},
                                  {3, {Kind::kMissing}},
                                  {4, {Kind::kKnown}}};
  std::vector<uint64_t> frames;
};

TEST_F(Unwinder, SaysWhyItStopsAndKeepsTheLastFrame) {
  EXPECT_EQ(Run({0x1010, 0x2020, 0x1030}), UnwindEnd::kComplete);
  EXPECT_THAT(frames, ElementsAre(0x1000, 0x100f, 0x201f));
  EXPECT_EQ(Run({0x3010, 0x1020}), UnwindEnd::kMissingBinary);
  EXPECT_THAT(frames, ElementsAre(0x1000, 0x300f));
  EXPECT_EQ(Run({0x1010}), UnwindEnd::kStackCut);
  EXPECT_EQ(Run({0x4010, 0x1020}), UnwindEnd::kNoRule);
  EXPECT_EQ(Run({0x9010}), UnwindEnd::kBadFrame);
  EXPECT_THAT(frames, ElementsAre(0x1000));
  EXPECT_EQ(Run(std::vector<uint64_t>(600, 0x1010)), UnwindEnd::kTooDeep);
  EXPECT_EQ(frames.size(), kMaxUnwoundFrames);
}

TEST_F(Unwinder, GoesThroughGeneratedCodeByItsFramePointer) {
  EXPECT_EQ(Run({0x4010, 0x1111, 0, 0x1020, 0x2030}, kStack + 16), UnwindEnd::kComplete);
  EXPECT_THAT(frames, ElementsAre(0x1000, 0x400f, 0x101f, 0x202f));
}

TEST_F(Unwinder, StopsWhenItMakesNoProgress) {
  EXPECT_EQ(Run({0x4010, kStack + 8, 0x4020}, kStack + 8), UnwindEnd::kNoRule);
  EXPECT_EQ(frames.size(), 3U);
  rule.cfa.offset = 0;
  EXPECT_EQ(Run({0x1010}), UnwindEnd::kBadFrame);
}

TEST_F(Unwinder, KeepsARegisterThatAnEpilogueHasPopped) {
  rule.Restore(kX8664.frame_pointer, Formula::StoredAt(Formula::kCfa, -16));
  EXPECT_EQ(Run({0x4010, 0, 0x2020}, kStack + 8), UnwindEnd::kComplete);
}

TEST(Expression, GivesTheFrameOfAnX86Stub) {
  // rsp + 8 + ((rip & 15) >= 11) << 3
  constexpr std::string_view kStub = "\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"sv;
  FrameState frame;
  frame.Set(7, kStack);
  EXPECT_EQ(EvaluateExpression(AsBytes(kStub), {}, frame), std::nullopt);
  frame.Set(16, 0x1026);
  EXPECT_EQ(EvaluateExpression(AsBytes(kStub), {}, frame), kStack + 8);
  frame.Set(16, 0x102b);
  EXPECT_EQ(EvaluateExpression(AsBytes(kStub), {}, frame), kStack + 16);
}

TEST(Expression, GivesNothingIfItLoopsOrLacksAValue) {
  FrameState frame;
  for (const std::string_view expression :
       {"\x2f\xfd\xff"sv, "\x22"sv, "\x30\x06"sv, "\x2f\x40\x00"sv}) {
    EXPECT_EQ(EvaluateExpression(AsBytes(expression), 1, frame), std::nullopt);
  }
}

TEST(FrameProgram, GoesBackToARememberedRow) {
  const FramePrologue prologue{
      .data_step = -uint64_t{8}, .return_address = 16, .program = AsBytes("\x0c\x07\x08\x90\x01")};
  // Push rbp; remember; pop it; go back.
  const Bytes program = AsBytes("\x41\x0e\x10\x86\x02\x44\x0a\x0e\x08\xc6\x41\x0b");
  const auto at = [&](uint64_t distance) {
    return RunFrameProgram(prologue, program, distance, kX8664).value();
  };
  EXPECT_EQ(at(1).cfa, Formula::Sum(7, 16));
  EXPECT_THAT(at(4).saved, ElementsAre(Pair(6, -16)));
  EXPECT_TRUE(at(5) == at(0));
  EXPECT_TRUE(at(6) == at(1));
  EXPECT_FALSE(RunFrameProgram(prologue, AsBytes("\x0b"), 0, kX8664));
}

TEST(ArmTable, ReadsEachKindOfEntry) {
  const auto section = [](const std::vector<uint32_t>& words, uint32_t address) {
    const Bytes bytes = std::as_bytes(std::span(words));
    return ArmTable::Section{{bytes.begin(), bytes.end()}, address};
  };
  // Functions at 0x100, 0x200 and 0x300: one that cannot unwind, one inline, one with a
  // personality.
  const ArmTable table(section({0x100, 1, 0x1f8, 0x8002a9b0, 0x2f0, 0x1000 - 20}, 0),
                       section({0x1234, 0x0197b201, 0xc9818400}, 0x1000));
  EXPECT_FALSE(table.RuleAt(0xff) || table.RuleAt(0x1ff));

  const UnwindRule plain = table.RuleAt(0x200).value();  // sp += 12; pop {r4, r5, lr}
  EXPECT_EQ(plain.cfa, Formula::Sum(13, 24));
  EXPECT_EQ(plain.return_address, Formula::StoredAt(13, 20));
  EXPECT_THAT(plain.computed,
              ElementsAre(Pair(4, Formula::StoredAt(13, 12)), Pair(5, Formula::StoredAt(13, 16))));

  const UnwindRule large = table.RuleAt(0x300).value();  // sp = r7 + 0x208; vpop {d8, d9}; pop {lr}
  EXPECT_EQ(large.return_address, Formula::StoredAt(7, 0x218));
}

}  // namespace
}  // namespace tracemill
